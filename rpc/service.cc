#include "rpc/service.h"

#include <sys/random.h>

#include <algorithm>
#include <new>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/log/check.h"
#include "absl/log/log.h"
#include "absl/strings/escaping.h"
#include "configs/status.h"
#include "render/renderer.h"

namespace xworld {
namespace {

std::string NewBatchId() {
  std::string bytes(16, '\0');
  PCHECK(getrandom(bytes.data(), bytes.size(), 0) == std::ssize(bytes));
  return absl::BytesToHexString(bytes);
}

// The id is a secret, so not even an error repeats it.
absl::Status UnknownBatch() {
  return absl::NotFoundError(
      "unknown batch: it was closed, its lease ran out, or the server has restarted");
}

// In SAME_STEP mode every game may end at once, and then has two rows.
absl::Status CheckRepliesFit(const v1::Spec& spec) {
  constexpr size_t kMaxReplyBytes = 2'000'000'000;  // A message holds less than 2 GiB.
  size_t bytes = 0;
  for (const v1::TensorSpec& result : spec.results()) bytes += RowBytes(result);
  if (spec.autoreset() == v1::SAME_STEP) bytes *= 2;
  if (bytes * spec.num_games() <= kMaxReplyBytes) return absl::OkStatus();
  return Invalid("a step's reply could pass 2 GB; with this config a batch can have at most ",
                 kMaxReplyBytes / bytes, " games");
}

}  // namespace

Service::Service(const ServiceOptions& options)
    : options_(options), pool_(options.threads), reaper_([this] { ExpireBatches(); }) {}

Service::~Service() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  stop_requested_.notify_one();
  reaper_.join();
}

absl::StatusOr<Reply> Service::Create(const v1::CreateRequest& request, Caller& caller) {
  const int games = request.num_games();
  XW_RETURN_IF_ERROR(CheckRange("num_games", games, 1, kMaxBatchGames));
  XW_ASSIGN_OR_RETURN(const Config changes, MergeConfigs(request.config_texts(), request.config()));
  XW_ASSIGN_OR_RETURN(const Config config, Resolve(changes));
  XW_RETURN_IF_ERROR(CheckRepliesFit(MakeSpec(config, games, request.autoreset())));

  const int64_t others = games_.fetch_add(games);
  absl::Cleanup give_back = [this, games] { games_ -= games; };
  if (others + games > options_.max_games) {
    return absl::ResourceExhaustedError(absl::StrCat("no room for ", games,
                                                     " games: the server has ", others,
                                                     " and allows ", options_.max_games));
  }
  XW_ASSIGN_OR_RETURN(
      std::unique_ptr<Engine> engine,
      render::CreateEngine({.config = config, .num_games = games, .autoreset = request.autoreset()},
                           pool_));
  auto owned = std::make_unique<HostedBatch>(std::move(engine), pool_);
  std::move(give_back).Cancel();
  const std::shared_ptr<HostedBatch> batch(owned.release(), [this, games](HostedBatch* ended) {
    delete ended;
    games_ -= games;
  });

  auto response = std::make_shared<v1::Response>();
  const std::string id = NewBatchId();
  response->mutable_created()->set_batch(id);
  *response->mutable_created()->mutable_spec() = batch->spec();
  const std::scoped_lock lock(mutex_);
  batches_[id] = {.batch = batch, .holders = 1};
  caller.held_.insert(id);
  LOG(INFO) << "created a batch of " << games << " games"
            << (batch->spec().has_pixels() ? ", drawn by " : "")
            << batch->spec().pixels().renderer() << "; " << batches_.size() << " now open";
  return response;
}

absl::StatusOr<Reply> Service::Close(const std::string& id, Caller& caller) {
  std::unique_lock lock(mutex_);
  const auto closed = batches_.extract(id);
  lock.unlock();  // Freeing a large batch takes a while.
  if (!closed) return UnknownBatch();
  caller.held_.erase(id);
  LOG(INFO) << "closed a batch of " << closed.mapped().batch->spec().num_games() << " games";
  auto response = std::make_shared<v1::Response>();
  response->mutable_done();
  return response;
}

absl::StatusOr<std::shared_ptr<HostedBatch>> Service::Hold(const std::string& id, Caller& caller) {
  const std::scoped_lock lock(mutex_);
  const auto found = batches_.find(id);
  if (found == batches_.end()) return UnknownBatch();
  if (caller.held_.insert(id).second) ++found->second.holders;
  return found->second.batch;
}

void Service::ExpireBatches() {
  const auto period =
      std::min<std::chrono::duration<double>>(options_.lease / 4, std::chrono::seconds(5));
  std::unique_lock lock(mutex_);
  while (!stop_requested_.wait_for(lock, period, [this] { return stopping_; })) {
    std::vector<std::shared_ptr<HostedBatch>> expired;
    std::erase_if(batches_, [&](const auto& item) {
      const Entry& entry = item.second;
      if (entry.holders > 0 || Clock::now() - entry.released < options_.lease) return false;
      LOG(INFO) << "freed an abandoned batch of " << entry.batch->spec().num_games() << " games";
      expired.push_back(entry.batch);
      return true;
    });
    lock.unlock();
    expired.clear();
    lock.lock();
  }
}

Service::Caller::~Caller() {
  const std::scoped_lock lock(service_.mutex_);
  for (const std::string& id : held_) {
    const auto found = service_.batches_.find(id);
    if (found == service_.batches_.end()) continue;
    --found->second.holders;
    found->second.released = Clock::now();
  }
}

template <typename Request>
absl::StatusOr<Reply> Service::Caller::Forward(const Request& request) {
  XW_ASSIGN_OR_RETURN(const std::shared_ptr<HostedBatch> batch,
                      service_.Hold(request.batch(), *this));
  return batch->Run(request);
}

absl::StatusOr<Reply> Service::Caller::Call(const v1::Request& request) try {
  switch (request.call_case()) {
    case v1::Request::kCreate:
      return service_.Create(request.create(), *this);
    case v1::Request::kClose:
      return service_.Close(request.close().batch(), *this);
    case v1::Request::kReset:
      return Forward(request.reset());
    case v1::Request::kStep:
      return Forward(request.step());
    case v1::Request::kObserve:
      return Forward(request.observe());
    case v1::Request::kGetState:
      return Forward(request.get_state());
    case v1::Request::kSetState:
      return Forward(request.set_state());
    case v1::Request::kFork:
      return Forward(request.fork());
    case v1::Request::kConfigure:
      return Forward(request.configure());
    case v1::Request::kRender:
      return Forward(request.render());
    case v1::Request::kAdvise:
      return Forward(request.advise());
    case v1::Request::CALL_NOT_SET:
      break;
  }
  return absl::UnimplementedError("the request holds no call that this server knows");
} catch (const std::bad_alloc&) {
  return absl::ResourceExhaustedError("the server is out of memory");
}

}  // namespace xworld
