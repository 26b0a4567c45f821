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
// A smaller request takes none of the memory quota, so that a full server still steps its batches.
constexpr size_t kLargeRequestBytes = 64 << 20;

// A job's answers stay this small, so that neither end holds much.
constexpr int64_t kMostAnswerBytes = 4 << 20;
// A job's updates that are unsent or kept for a retry fit in this, together with an answer.
constexpr int64_t kBytesPerJob = 24 << 20;

// The id is a secret, so not even an error repeats it.
absl::Status UnknownBatch() {
  return absl::NotFoundError(
      "unknown batch or job: it was closed, its lease ran out, or the server has restarted. To go "
      "on, load a checkpoint into a new batch, or resume the run");
}

absl::Status Freed(const std::string& name) {
  return absl::NotFoundError(
      name +
      " was freed by someone who uses the server, as with `xworld status --free`. To go on, "
      "load a checkpoint into a new batch, or resume the run");
}

}  // namespace

std::string WireMessage(const absl::Status& status) {
  return AsUtf8(status.message().substr(0, 2000));
}

Reply OrRefusal(const absl::StatusOr<Reply>& outcome) {
  if (outcome.ok()) return *outcome;
  auto answer = std::make_shared<Answer>();
  answer->response.mutable_refusal()->set_code(outcome.status().raw_code());
  answer->response.mutable_refusal()->set_message(WireMessage(outcome.status()));
  return answer;
}

Service::Service(const ServiceOptions& options)
    : host_(options),
      shared_memory_(options.shared_memory),
      housekeeper_([this] { DoHousekeeping(); }) {}

Service::~Service() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  stop_requested_.notify_one();
  housekeeper_.join();
}

absl::Status Service::Apply(const v1::Request& request, Caller& caller, Answer& answer) {
  if (request.has_compare()) return Analyse(request.compare(), host_, answer);
  if (request.has_verify_replay()) return Analyse(request.verify_replay(), host_, answer);
  if (request.has_seek_replay()) return Analyse(request.seek_replay(), host_, answer);
  if (request.has_show_replay()) return Analyse(request.show_replay(), host_, answer);
  if (request.has_probabilities()) return Analyse(request.probabilities(), host_, answer);
  if (request.has_last_chance()) return Analyse(request.last_chance(), host_, answer);
  if (request.has_take_over()) return Analyse(request.take_over(), host_, answer);
  if (request.has_render_replay()) return Analyse(request.render_replay(), host_, answer);

  v1::Response& response = answer.response;
  if (request.has_create()) return Create(request.create(), caller, *response.mutable_created());
  if (request.has_start_job()) {
    return StartJob(request.start_job(), caller, *response.mutable_job_started());
  }
  if (request.has_status()) {
    *response.mutable_status() = Status();
    return absl::OkStatus();
  }

  response.mutable_done();
  if (request.has_close()) return Close(request.close().batch(), caller);
  if (request.has_free()) return Free(request.free().number(), caller);
  if (request.has_renew()) return Hold(request.renew().batch(), caller).status();
  return absl::UnimplementedError("the request holds no call that this server knows");
}

absl::Status Service::Create(const v1::CreateRequest& request, Caller& caller,
                             v1::CreateResponse& created) {
  if (host_.draining) return absl::UnavailableError("the server is shutting down");
  XW_ASSIGN_OR_RETURN(Quota::Share share, host_.batches.Take(1));
  const auto usage = std::make_shared<Usage>();
  const Usage::Scope counted(usage);
  XW_ASSIGN_OR_RETURN(const std::shared_ptr<HostedBatch> batch,
                      HostedBatch::Create(request, host_));
  if (const int descriptor = request.shared_memory() ? shared_memory_.exchange(-1) : -1;
      descriptor >= 0) {
    // `ulimit -f` limits this file too. The results then go through the socket.
    const absl::StatusOr<v1::SharedLayout> layout = batch->Share(descriptor);
    if (layout.ok()) *created.mutable_shared() = *layout;
  }
  const v1::Spec& spec = *created.mutable_spec() = batch->spec();
  created.set_lease_seconds(host_.options.lease.count());
  created.set_max_request_bytes(host_.options.max_request);
  created.set_batch(
      Add({.share = std::move(share), .batch = batch, .usage = usage, .kind = "batch"}, caller,
          absl::StrCat("created a batch of ", spec.num_envs(), " games",
                       spec.has_pixels() ? ", drawn by " : "", spec.pixels().renderer())));
  return absl::OkStatus();
}

absl::Status Service::StartJob(const v1::StartJobRequest& request, Caller& caller,
                               v1::StartJobResponse& started) {
  if (host_.draining) return absl::UnavailableError("the server is shutting down");
  XW_ASSIGN_OR_RETURN(Quota::Share share, host_.batches.Take(1));
  const auto usage = std::make_shared<Usage>();
  const Usage::Scope counted(usage);
  const int64_t bytes = kBytesPerJob + static_cast<int64_t>(request.SpaceUsedLong());
  XW_ASSIGN_OR_RETURN(Quota::Share memory, host_.Reserve({.bytes = bytes}));
  XW_ASSIGN_OR_RETURN(Job work, PrepareJob(request, host_));
  Job counted_work = [usage, inner = std::move(work)](JobClient& client) {
    const Usage::Scope on_its_thread(usage);
    return inner(client);
  };
  const auto job = std::make_shared<HostedJob>(std::move(counted_work), std::move(memory), host_);
  started.set_lease_seconds(host_.options.lease.count());
  started.set_answer_bytes(std::min(kMostAnswerBytes, host_.options.max_request / 4));
  const std::string_view kind =
      request.GetDescriptor()->FindFieldByNumber(request.job_case())->name();
  started.set_job(Add({.share = std::move(share), .job = job, .usage = usage, .kind = kind}, caller,
                      "started a job"));
  return absl::OkStatus();
}

std::string Service::Add(Entry entry, Caller& caller, std::string_view what) {
  std::string id = NewSecret();
  std::unique_lock lock(mutex_);
  entry.number = ++created_;
  const std::string name = entry.name = absl::StrCat(entry.job ? "job " : "batch ", created_);
  entry.holders = 1;
  entries_[id] = std::move(entry);
  caller.held_.insert(id);
  lock.unlock();  // The log may block.
  LOG(INFO) << name << ": " << caller.peer_ << " " << what;
  return id;
}

void Service::Entry::Retire(std::string_view why) const {
  if (freed()) return;
  job ? job->Retire() : batch->Retire();
  LOG(INFO) << name << ": " << why;
}

absl::Status Service::Close(const std::string& id, Caller& caller) {
  std::unique_lock lock(mutex_);
  const auto closed = entries_.extract(id);
  trim_ |= !closed.empty();
  lock.unlock();  // Freeing a large batch takes a while.
  caller.held_.erase(id);
  if (!closed) return UnknownBatch();
  closed.mapped().Retire("closed");
  return absl::OkStatus();
}

absl::Status Service::Free(uint32_t number, const Caller& caller) {
  std::unique_lock lock(mutex_);
  for (auto& [id, entry] : entries_) {
    if (entry.number != number || entry.freed()) continue;
    const Entry taken = {.share = std::move(entry.share),
                         .batch = std::exchange(entry.batch, nullptr),
                         .job = std::exchange(entry.job, nullptr),
                         .name = entry.name};
    trim_ = true;
    lock.unlock();
    taken.Retire("freed by " + caller.peer_);
    return absl::OkStatus();
  }
  return absl::NotFoundError(absl::StrCat("the server has no batch or job number ", number));
}

absl::Status Service::CheckNotFreed(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(id);
  if (found == entries_.end() || !found->second.freed()) return absl::OkStatus();
  return Freed(found->second.name);
}

absl::StatusOr<Service::Held> Service::Hold(const std::string& id, Caller& caller) {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(id);
  if (found == entries_.end()) return UnknownBatch();
  if (caller.held_.insert(id).second) ++found->second.holders;
  if (found->second.freed()) return Freed(found->second.name);
  return Held{found->second.batch, found->second.job, found->second.usage};
}

v1::ServerStatus Service::Status() {
  v1::ServerStatus status;
  status.set_version(kVersion);
  status.set_protocol_version(kProtocolVersion);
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
  for (const auto& [id, entry] : entries_) {
    if (entry.freed()) continue;
    v1::ServerStatus::Hosted& shown = *status.add_hosted();
    shown.set_number(entry.number);
    shown.set_kind(entry.kind);
    shown.set_games(static_cast<int32_t>(entry.usage->games));
    shown.set_reserved_bytes(static_cast<double>(entry.usage->bytes));
    shown.set_age_seconds(Seconds(Clock::now() - entry.created).count());
    if (entry.batch && entry.batch->spec().has_pixels()) {
      renderers.insert(entry.batch->spec().pixels().renderer());
    }
  }
  status.mutable_renderers()->Add(renderers.begin(), renderers.end());
  std::ranges::sort(*status.mutable_hosted(), {}, &v1::ServerStatus::Hosted::number);
  return status;
}

void Service::DoHousekeeping() {
  const Seconds lease = host_.options.lease;
  const Seconds period = std::min(lease / 4, Seconds(1));
  std::unique_lock lock(mutex_);
  while (!stop_requested_.wait_for(lock, period, [this] { return stopping_; })) {
    const Clock::time_point now = Clock::now();
    recent_steps_.emplace_back(now, host_.steps);
    while (now - recent_steps_.front().first > kRateWindow) recent_steps_.pop_front();

    std::vector<Entry> expired;
    for (auto item = entries_.begin(); item != entries_.end();) {
      const auto here = item++;
      if (here->second.holders > 0 || now - here->second.released < lease) continue;
      expired.push_back(std::move(entries_.extract(here).mapped()));
    }
    const bool freed = std::exchange(trim_, false) || !expired.empty();
    lock.unlock();
    for (const Entry& entry : expired) entry.Retire("freed, as its lease ran out");
    expired.clear();
    // Otherwise each of glibc's arenas would keep the most that it has ever needed.
    if (freed) malloc_trim(0);
    lock.lock();
  }
}

void Service::Caller::Release() {
  const std::scoped_lock lock(service_.mutex_);
  for (const std::string& id : held_) {
    const auto found = service_.entries_.find(id);
    if (found == service_.entries_.end()) continue;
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
  XW_ASSIGN_OR_RETURN(const size_t parsed,
                      ParsedSize(bytes, *given.GetDescriptor(),
                                 kMaxGrowth * host.options.max_request, "the server"));
  Quota::Share memory;
  if (parsed >= kLargeRequestBytes) {
    XW_ASSIGN_OR_RETURN(memory,
                        host.Reserve({.bytes = static_cast<int64_t>(parsed + bytes.size())}));
  }
  if (!given.ParseFromString(bytes)) return Invalid("the request is no ", given.GetTypeName());
  const auto ask = [this](Demand /*outer*/) {
    if (!gone_()) return Demand::kNow;
    Release();
    return Demand::kNever;
  };
  const CancelScope scope(ask);
  if (!request.has_piece()) return Dispatch(request);
  if (request.continue_job().sequence() == 0 || request.piece().max_bytes() == 0) {
    return Invalid("a piece needs a ContinueJob with a sequence number, and max_bytes above 0");
  }
  XW_ASSIGN_OR_RETURN(const Reply whole, Dispatch(request));
  return PieceOf(whole->response, request.piece());
} catch (const Abandoned&) {
  return absl::CancelledError("nobody waits for the call any more");
} catch (const std::bad_alloc&) {
  return absl::ResourceExhaustedError("the server is out of memory");
}

template <typename Request>
absl::StatusOr<Reply> Service::Caller::Forward(const Request& request) {
  XW_ASSIGN_OR_RETURN(const Held held, service_.Hold(request.batch(), *this));
  if (!held.batch) return UnknownBatch();
  const Usage::Scope counted(held.usage);
  return UnlessFreed(request.batch(), [&] { return held.batch->Run(request); });
}

absl::StatusOr<Reply> Service::Caller::UnlessFreed(
    const std::string& id, absl::FunctionRef<absl::StatusOr<Reply>()> run) try {
  const auto ask = [&](Demand of_client) {
    return service_.CheckNotFreed(id).ok() ? of_client : Demand::kNever;
  };
  const CancelScope scope(ask);
  absl::StatusOr<Reply> outcome = run();
  if (!outcome.ok()) XW_RETURN_IF_ERROR(service_.CheckNotFreed(id));
  return outcome;
} catch (const Abandoned&) {
  XW_RETURN_IF_ERROR(service_.CheckNotFreed(id));
  throw;
}

absl::StatusOr<Reply> Service::Caller::Dispatch(const v1::Request& request) {
  if (request.has_reset()) return Forward(request.reset());
  if (request.has_step()) return Forward(request.step());
  if (request.has_observe()) return Forward(request.observe());
  if (request.has_get_state()) return Forward(request.get_state());
  if (request.has_set_state()) return Forward(request.set_state());
  if (request.has_fork()) return Forward(request.fork());
  if (request.has_configure()) return Forward(request.configure());
  if (request.has_set_opponents()) return Forward(request.set_opponents());
  if (request.has_render()) return Forward(request.render());
  if (request.has_rollout()) return Forward(request.rollout());
  if (request.has_advise()) return Forward(request.advise());
  if (request.has_start_list()) return Forward(request.start_list());
  if (request.has_record()) return Forward(request.record());
  if (request.has_fetch_replays()) return Forward(request.fetch_replays());
  if (request.has_save_checkpoint()) return Forward(request.save_checkpoint());
  if (request.has_load_checkpoint()) return Forward(request.load_checkpoint());
  if (request.has_continue_job()) {
    const v1::ContinueJobRequest& call = request.continue_job();
    XW_ASSIGN_OR_RETURN(const Held held, service_.Hold(call.job(), *this));
    if (!held.job) return UnknownBatch();
    return UnlessFreed(call.job(), [&] { return held.job->Run(call); });
  }
  auto answer = std::make_shared<Answer>();
  XW_RETURN_IF_ERROR(service_.Apply(request, *this, *answer));
  return answer;
}

}  // namespace xworld
