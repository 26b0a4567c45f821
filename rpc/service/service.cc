#include "rpc/service/service.h"

#include <malloc.h>

#include <algorithm>
#include <new>
#include <set>
#include <vector>

#include "absl/log/log.h"
#include "base/bounded_parse.h"
#include "base/cancel_scope.h"
#include "base/secret.h"
#include "base/status.h"
#include "base/utf8.h"
#include "base/version.h"
#include "env/simd/dispatch.h"
#include "rpc/service/analysis.h"

namespace xworld {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr auto kRateWindow = std::chrono::seconds(5);

// A request may take this many times the limit on its size once it is parsed.
constexpr int kMaxGrowth = 4;
// A smaller one takes none of the memory quota, so that a full server still steps its batches.
constexpr size_t kLargeRequestBytes = 64 << 20;

// The id is a secret, so not even an error repeats it.
absl::Status UnknownBatch() {
  return absl::NotFoundError(
      "unknown batch: it was closed, its lease ran out, or the server has restarted. To go on, "
      "make a new one and load a checkpoint");
}

}  // namespace

std::string Cause(const absl::Status& status) { return AsUtf8(status.message().substr(0, 2000)); }

Reply OrRefusal(const absl::StatusOr<Reply>& outcome) {
  if (outcome.ok()) return *outcome;
  auto answer = std::make_shared<Answer>();
  answer->response.mutable_refusal()->set_code(outcome.status().raw_code());
  answer->response.mutable_refusal()->set_message(Cause(outcome.status()));
  return answer;
}

Service::Service(const ServiceOptions& options)
    : host_(options),
      shared_memory_(options.shared_memory),
      housekeeper_([this] { KeepHouse(); }) {}

Service::~Service() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  stop_requested_.notify_one();
  housekeeper_.join();
}

absl::Status Service::Create(const v1::CreateRequest& request, Caller& caller,
                             v1::CreateResponse& created) {
  if (host_.draining) return absl::UnavailableError("the server is shutting down");
  XW_ASSIGN_OR_RETURN(const std::shared_ptr<HostedBatch> batch,
                      HostedBatch::Create(request, host_));
  if (const int descriptor = request.shared_memory() ? shared_memory_.exchange(-1) : -1;
      descriptor >= 0) {
    // `ulimit -f` limits this file too. The results then go through the socket.
    const absl::StatusOr<v1::SharedLayout> layout = batch->Share(descriptor);
    if (layout.ok()) *created.mutable_shared() = *layout;
  }
  created.set_batch(NewSecret());
  *created.mutable_spec() = batch->spec();
  created.set_lease_seconds(host_.options.lease.count());

  std::unique_lock lock(mutex_);
  const int64_t number = ++created_;
  batches_[created.batch()] = {.batch = batch, .number = number, .holders = 1};
  caller.held_.insert(created.batch());
  lock.unlock();  // The log may block.
  LOG(INFO) << "batch " << number << ": " << caller.peer_ << " created a batch of "
            << batch->spec().num_envs() << " games"
            << (batch->spec().has_pixels() ? ", drawn by " : "")
            << batch->spec().pixels().renderer();
  return absl::OkStatus();
}

absl::Status Service::Close(const std::string& id, Caller& caller) {
  std::unique_lock lock(mutex_);
  const auto closed = batches_.extract(id);
  lock.unlock();  // Freeing a large batch takes a while.
  caller.held_.erase(id);
  if (!closed) return UnknownBatch();
  closed.mapped().batch->Retire();
  LOG(INFO) << "batch " << closed.mapped().number << ": closed";
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<HostedBatch>> Service::Hold(const std::string& id, Caller& caller) {
  const std::scoped_lock lock(mutex_);
  const auto found = batches_.find(id);
  if (found == batches_.end()) return UnknownBatch();
  if (caller.held_.insert(id).second) ++found->second.holders;
  return found->second.batch;
}

v1::ServerStatus Service::Status() {
  v1::ServerStatus status;
  status.set_version(kVersion);
  status.set_uptime_seconds(Seconds(Clock::now() - started_).count());
  status.set_threads(host_.pool.threads());
  if (const absl::StatusOr<Kernels> kernels = ChosenKernels(); kernels.ok()) {
    status.set_simd_target(kernels->name);
  }
  status.set_batches(static_cast<int32_t>(host_.batches.used()));
  status.set_max_batches(static_cast<int32_t>(host_.batches.limit()));
  status.set_games(static_cast<int32_t>(host_.games.used()));
  status.set_max_games(static_cast<int32_t>(host_.games.limit()));
  status.set_reserved_bytes(static_cast<double>(host_.memory.used()));
  status.set_max_reserved_bytes(static_cast<double>(host_.memory.limit()));
  status.set_resident_bytes(static_cast<double>(ResidentMemory()));
  status.set_draining(host_.draining);

  const std::scoped_lock lock(mutex_);
  status.set_steps(static_cast<double>(host_.steps));
  const auto [then, steps_then] = recent_steps_.front();
  status.set_steps_per_second((status.steps() - static_cast<double>(steps_then)) /
                              Seconds(Clock::now() - then).count());
  std::set<std::string> renderers;
  for (const auto& [id, entry] : batches_) {
    if (entry.batch->spec().has_pixels()) renderers.insert(entry.batch->spec().pixels().renderer());
  }
  status.mutable_renderers()->Add(renderers.begin(), renderers.end());
  return status;
}

void Service::KeepHouse() {
  const Seconds lease = host_.options.lease;
  const Seconds period = std::min(lease / 4, Seconds(1));
  int64_t gone_before = 0;
  std::unique_lock lock(mutex_);
  while (!stop_requested_.wait_for(lock, period, [this] { return stopping_; })) {
    const Clock::time_point now = Clock::now();
    recent_steps_.emplace_back(now, host_.steps);
    while (now - recent_steps_.front().first > kRateWindow) recent_steps_.pop_front();

    std::vector<Entry> expired;
    std::erase_if(batches_, [&](const auto& item) {
      const Entry& entry = item.second;
      if (entry.holders > 0 || now - entry.released < lease) return false;
      expired.push_back(entry);
      return true;
    });
    const int64_t gone = created_ - std::ssize(batches_);
    const bool freed = gone != std::exchange(gone_before, gone);
    lock.unlock();
    for (const Entry& entry : expired) {
      entry.batch->Retire();
      LOG(INFO) << "batch " << entry.number << ": freed, as its lease ran out";
    }
    expired.clear();
    // Otherwise each of glibc's arenas would keep the most that it has ever needed.
    if (freed) malloc_trim(0);
    lock.lock();
  }
}

void Service::Caller::Release() {
  const std::scoped_lock lock(service_.mutex_);
  for (const std::string& id : held_) {
    const auto found = service_.batches_.find(id);
    if (found == service_.batches_.end()) continue;
    --found->second.holders;
    found->second.released = Clock::now();
  }
  held_.clear();
}

absl::StatusOr<Reply> Service::Caller::Call(std::string_view bytes,
                                            const google::protobuf::FieldDescriptor* call) try {
  Host& host = service_.host_;
  v1::Request request;
  google::protobuf::Message& given =
      call == nullptr ? request : *v1::Request::GetReflection()->MutableMessage(&request, call);
  XW_ASSIGN_OR_RETURN(const size_t parsed, ParsedSize(bytes, *given.GetDescriptor(),
                                                      kMaxGrowth * host.options.max_request));
  Quota::Share memory;
  if (parsed >= kLargeRequestBytes) {
    XW_ASSIGN_OR_RETURN(memory, host.memory.Take(static_cast<int64_t>(parsed + bytes.size())));
  }
  if (!given.ParseFromString(bytes)) return Invalid("the request is no ", given.GetTypeName());
  const auto ask = [this](Demand /*outer*/) {
    if (!gone_()) return Demand::kNow;
    Release();
    return Demand::kNever;
  };
  const CancelScope scope(ask);
  return Dispatch(request);
} catch (const Abandoned&) {
  return absl::CancelledError("nobody waits for the call any more");
} catch (const std::bad_alloc&) {
  return absl::ResourceExhaustedError("the server is out of memory");
}

template <typename Request>
absl::StatusOr<Reply> Service::Caller::Forward(const Request& request) {
  XW_ASSIGN_OR_RETURN(const std::shared_ptr<HostedBatch> batch,
                      service_.Hold(request.batch(), *this));
  return batch->Run(request);
}

absl::StatusOr<Reply> Service::Caller::Dispatch(const v1::Request& request) {
  switch (request.call_case()) {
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
    case v1::Request::kSetOpponents:
      return Forward(request.set_opponents());
    case v1::Request::kRender:
      return Forward(request.render());
    case v1::Request::kRollout:
      return Forward(request.rollout());
    case v1::Request::kAdvise:
      return Forward(request.advise());
    case v1::Request::kStartList:
      return Forward(request.start_list());
    case v1::Request::kPlayList:
      return Forward(request.play_list());
    case v1::Request::kRecord:
      return Forward(request.record());
    case v1::Request::kFetchReplays:
      return Forward(request.fetch_replays());
    case v1::Request::kSaveCheckpoint:
      return Forward(request.save_checkpoint());
    case v1::Request::kLoadCheckpoint:
      return Forward(request.load_checkpoint());
    default:
      break;
  }
  auto answer = std::make_shared<Answer>();
  v1::Response& response = answer->response;
  if (request.has_create()) {
    XW_RETURN_IF_ERROR(service_.Create(request.create(), *this, *response.mutable_created()));
  } else if (request.has_close()) {
    XW_RETURN_IF_ERROR(service_.Close(request.close().batch(), *this));
    response.mutable_done();
  } else if (request.has_renew()) {
    XW_RETURN_IF_ERROR(service_.Hold(request.renew().batch(), *this).status());
    response.mutable_done();
  } else if (request.has_status()) {
    *response.mutable_status() = service_.Status();
  } else {
    XW_ASSIGN_OR_RETURN(answer->memory, service_.host_.memory.Take(BytesToAnalyse(request)));
    XW_RETURN_IF_ERROR(Analyse(request, service_.host_, response));
  }
  return answer;
}

}  // namespace xworld
