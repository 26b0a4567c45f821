#include "rpc/service/hosted_batch.h"

#include <algorithm>
#include <chrono>
#include <optional>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/hash/hash.h"
#include "absl/log/log.h"
#include "base/cancel_scope.h"
#include "base/status.h"
#include "configs/loader.h"
#include "env/batch/checkpoint.h"
#include "render/picture/photographer.h"
#include "rpc/service/memory.h"

namespace xworld {
namespace {

constexpr int64_t kMaxPictureBytesPerCall = 1 << 30;
constexpr size_t kReplayBytesPerFetch = 32 << 20;

}  // namespace

absl::StatusOr<std::unique_ptr<HostedBatch>> HostedBatch::Create(const v1::CreateRequest& request,
                                                                 Host& host) {
  const int games = request.num_envs();
  XW_RETURN_IF_ERROR(CheckRange("num_envs", games, 1, kMaxBatchGames));
  XW_ASSIGN_OR_RETURN(const Config changes, MergeConfigs(request.config_texts(), request.config()));
  XW_ASSIGN_OR_RETURN(const Config config, Resolve(changes));
  if (!v1::Compression_IsValid(request.compression())) {
    return Invalid("compression ", request.compression(), " is unknown");
  }
  const int64_t results =
      ResultBytesPerGame(MakeSpec(config, games, request.autoreset(), request.all_players()));
  if (results * games > kMaxReplyBytes) {
    return Invalid("a step's reply could pass 2 GB; with this config a batch can have at most ",
                   kMaxReplyBytes / results, " games");
  }

  const bool gl =
      config.observation() != Config::STATE && config.camera().renderer() == Config::Camera::GL;
  Shares shares;
  XW_ASSIGN_OR_RETURN(shares.batch, host.batches.Take(1));
  XW_ASSIGN_OR_RETURN(shares.games, host.games.Take(games));
  XW_ASSIGN_OR_RETURN(
      shares.memory, host.memory.Take(kBytesPerBatch + (gl ? kBytesPerGlCamera : 0) +
                                      std::min(games, kGamesDrawnAtOnce) * kBytesPerCopy +
                                      games * (BytesPerGame(config) + kCopiesOfResults * results)));
  EngineOptions options = {.config = config,
                           .num_envs = games,
                           .autoreset = request.autoreset(),
                           .all_players = request.all_players(),
                           .has_opponents = !request.opponents().empty()};
  if (request.has_info_keys()) {
    options.info.emplace(request.info_keys().names().begin(), request.info_keys().names().end());
  }
  XW_ASSIGN_OR_RETURN(std::unique_ptr<Engine> engine,
                      host.options.create_engine(options, host.pool));
  std::unique_ptr<HostedBatch> batch(new HostedBatch(host, std::move(shares), std::move(engine),
                                                     request.compression() == v1::ZSTD));
  if (options.has_opponents) {
    batch->opponents_ =
        std::make_unique<HostedOpponents>(*batch->engine_, host, config.frame_skip());
    XW_RETURN_IF_ERROR(batch->opponents_->Set(kAllGames, request.opponents()));
    batch->engine_->set_opponents(batch->opponents_.get());
  }
  return batch;
}

HostedBatch::HostedBatch(Host& host, Shares shares, std::unique_ptr<Engine> engine, bool compress)
    : host_(host),
      shares_(std::move(shares)),
      engine_(std::move(engine)),
      buffers_(spec(), compress ? &host.pool : nullptr) {}

std::unique_lock<std::timed_mutex> HostedBatch::AwaitTurn() {
  std::unique_lock turn(mutex_, std::try_to_lock);
  if (turn) return turn;
  ++waiting_;
  const absl::Cleanup leave = [this] { --waiting_; };
  // By the system's clock, since ThreadSanitizer does not know the other way to wait.
  while (!turn.try_lock_until(std::chrono::system_clock::now() + std::chrono::milliseconds(50))) {
    CancelScope::Check();
  }
  return turn;
}

absl::StatusOr<Reply> HostedBatch::Change(const google::protobuf::Message& call, uint64_t sequence,
                                          absl::FunctionRef<absl::Status(Answer&)> apply) {
  // Tells a retry from another call with the same number.
  const size_t digest =
      sequence == 0 ? 0 : absl::HashOf(call.GetDescriptor(), call.SerializeAsString());
  if (sequence != 0 && sequence != last_sequence_ + 1) return Repeat(sequence, digest);
  if (upload_ && call.GetDescriptor() != v1::LoadCheckpointRequest::descriptor()) upload_.reset();

  // Half a change cannot be left, so without its client it waits for whoever wants the batch next.
  const auto ask = [this](Demand of_client) {
    if (of_client == Demand::kNow || waiting_ > 0) return Demand::kNow;
    return retired_ || host_.stopping ? Demand::kNever : Demand::kLater;
  };
  const CancelScope scope(ask);
  auto answer = std::make_shared<Answer>();
  answer->digest = digest;
  answer->failure = apply(*answer);
  if (sequence != 0 && (answer->failure.ok() || absl::IsInternal(answer->failure))) Keep(answer);
  XW_RETURN_IF_ERROR(answer->failure);
  return answer;
}

absl::StatusOr<Reply> HostedBatch::Repeat(uint64_t sequence, size_t digest) const {
  if (sequence <= last_sequence_ && last_sequence_ - sequence < kept_.size()) {
    Reply kept = kept_[sequence % kept_.size()];
    if (kept->digest == digest) {
      XW_RETURN_IF_ERROR(kept->failure);
      return kept;
    }
    return absl::AbortedError(
        absl::StrCat("sequence number ", sequence, " has been used for another call"));
  }
  return absl::AbortedError(absl::StrCat("sequence number ", sequence,
                                         " is out of order; the next is ", last_sequence_ + 1));
}

void HostedBatch::Keep(std::shared_ptr<Answer> answer) {
  const std::shared_ptr<Answer> dropped =
      std::exchange(kept_[++last_sequence_ % kept_.size()], std::move(answer));
  if (dropped.use_count() != 1 || !dropped->response.has_results() || dropped->memory) return;
  // Dropping a copy of the pointer orders what follows after whoever last read the reply.
  std::shared_ptr<Answer>(dropped).reset();
  buffers_.Reclaim(*dropped->response.mutable_results());
}

v1::Results& HostedBatch::SendResults(int32_t buffer, Answer& answer) {
  v1::Results& results = *answer.response.mutable_results();
  buffers_.Send(buffer, results);
  results.set_draining(host_.draining);
  return results;
}

absl::Status HostedBatch::Apply(const v1::ResetRequest& call, Answer& answer) try {
  if (list_) {
    return absl::FailedPreconditionError("the games cannot be reset while a list is played");
  }
  XW_ASSIGN_OR_RETURN(Timestep * results, buffers_.Buffer(call.shared_buffer()));
  XW_RETURN_IF_ERROR(engine_->Reset(GamesOf(call), call.seeds(), *results));
  SendResults(call.shared_buffer(), answer);
  return absl::OkStatus();
} catch (const std::bad_alloc&) {
  return OutOfMemoryInMidCall();
}

absl::Status HostedBatch::Apply(const v1::StepRequest& call, Answer& answer) try {
  XW_ASSIGN_OR_RETURN(Timestep * results, buffers_.Buffer(call.shared_buffer()));
  XW_RETURN_IF_ERROR(
      list_ ? StepList(call, *results)
            : engine_->Step(GamesOf(call), call.actions(), *results, &buffers_.finals()));
  if (!list_) host_.steps += results->rows();
  v1::Results& sent = SendResults(call.shared_buffer(), answer);
  if (list_) SendProgress(sent);
  if (call.fetch_replays()) *sent.mutable_recordings() = FetchReplays();
  return absl::OkStatus();
} catch (const std::bad_alloc&) {
  return OutOfMemoryInMidCall();
}

absl::Status HostedBatch::Apply(const v1::ObserveRequest& call, Answer& answer) {
  XW_ASSIGN_OR_RETURN(Timestep * results, buffers_.Buffer(call.shared_buffer()));
  if (room_to_observe_.use_count() == 1) {
    answer.room = room_to_observe_;
  } else {
    XW_ASSIGN_OR_RETURN(answer.memory,
                        host_.memory.Take(Count(GamesOf(call)) * ResultBytesPerGame(spec())));
  }
  XW_RETURN_IF_ERROR(engine_->Observe(GamesOf(call), *results));
  SendResults(call.shared_buffer(), answer);
  return absl::OkStatus();
}

absl::Status HostedBatch::Apply(const v1::GetStateRequest& call, Answer& answer) {
  const Games games = GamesOf(call);
  if (Count(games) > kMaxStatesPerCall) {
    return absl::ResourceExhaustedError(
        absl::StrCat("one call can get at most ", kMaxStatesPerCall, " states"));
  }
  XW_ASSIGN_OR_RETURN(answer.memory,
                      host_.memory.Take(Count(games) * BytesPerState(spec().config())));
  XW_ASSIGN_OR_RETURN(std::vector<v1::GameState> states, engine_->GetState(games));
  v1::GetStateResponse& reply = *answer.response.mutable_states();
  for (v1::GameState& state : states) *reply.add_states() = std::move(state);
  return absl::OkStatus();
}

absl::Status HostedBatch::Apply(const v1::SetStateRequest& call, Answer& answer) {
  XW_ASSIGN_OR_RETURN(const Quota::Share copies,
                      host_.memory.Take(call.states_size() * kBytesPerCopy));
  answer.response.mutable_done();
  return engine_->SetState(GamesOf(call),
                           {call.states().data(), static_cast<size_t>(call.states_size())});
}

absl::Status HostedBatch::Apply(const v1::ForkRequest& call, Answer& answer) {
  answer.response.mutable_done();
  return engine_->Fork(call.source(), GamesOf(call), call.redraw());
}

absl::Status HostedBatch::Apply(const v1::ConfigureRequest& call, Answer& answer) {
  XW_ASSIGN_OR_RETURN(const Config changes, MergeConfigs(call.config_texts(), call.config()));
  answer.response.mutable_done();
  return engine_->Configure(GamesOf(call), changes,
                            call.has_tag() ? std::optional(call.tag()) : std::nullopt);
}

absl::Status HostedBatch::Apply(const v1::RenderRequest& call, Answer& answer) {
  Config::Camera camera = spec().config().camera();
  camera.set_width(call.width());
  camera.set_height(call.height());
  camera.set_view(call.view());
  XW_RETURN_IF_ERROR(render::CheckPictureCamera(camera));
  const Games games = GamesOf(call);
  const int64_t area = int64_t{call.width()} * call.height();
  const int64_t bytes = 3 * area;
  if (Count(games) > kMaxPictureBytesPerCall / bytes) {
    return absl::ResourceExhaustedError(absl::StrCat(
        "one call can render at most ", kMaxPictureBytesPerCall / bytes, " pictures of this size"));
  }
  XW_ASSIGN_OR_RETURN(answer.memory, host_.memory.Take(Count(games) * bytes));
  if (camera.SerializeAsString() != painter_camera_) {
    XW_ASSIGN_OR_RETURN(Quota::Share canvas, host_.memory.Take(area * kBytesPerCanvasPixel));
    XW_ASSIGN_OR_RETURN(painter_, render::MakePictureRenderer(camera, host_.pool));
    LOG_FIRST_N(INFO, 1) << "pictures are drawn by " << painter_->spec().renderer();
    shares_.painter = std::move(canvas);
    painter_camera_ = camera.SerializeAsString();
  }
  v1::Pictures& pictures = *answer.response.mutable_pictures();
  *pictures.mutable_spec() = painter_->spec();
  pictures.mutable_pixels()->resize(Count(games) * bytes);
  return engine_->Draw(games, call.player(), *painter_,
                       reinterpret_cast<uint8_t*>(pictures.mutable_pixels()->data()), bytes);
}

absl::Status HostedBatch::Apply(const v1::RecordRequest& call, Answer& answer) {
  if (recorder_ != nullptr) {
    return absl::FailedPreconditionError(
        "the batch is being recorded already; stop that, and fetch its replays, first");
  }
  const Games games = GamesOf(call);
  const size_t bytes = call.buffer_bytes() != 0
                           ? call.buffer_bytes()
                           : DefaultRecordingBytes(spec().config(), Count(games));
  XW_RETURN_IF_ERROR(CheckRecordingBytes(bytes));
  XW_ASSIGN_OR_RETURN(Quota::Share buffer, host_.memory.Take(static_cast<int64_t>(bytes)));
  XW_ASSIGN_OR_RETURN(recorder_, Recorder::Start(*engine_, games, bytes));
  shares_.recording = std::move(buffer);
  answer.response.mutable_done();
  return absl::OkStatus();
}

v1::Recordings HostedBatch::FetchReplays() {
  if (recorder_ == nullptr) return {};
  v1::Recordings recordings = recorder_->Fetch(kReplayBytesPerFetch);
  if (recorder_->Exhausted()) {
    recorder_.reset();
    shares_.recording.reset();
  }
  return recordings;
}

void HostedBatch::FetchFinished(v1::Results& results, size_t& bytes) {
  if (recorder_ == nullptr) return;
  v1::Recordings& all = *results.mutable_recordings();
  while (bytes < 2 * kReplayBytesPerFetch) {
    v1::Recordings finished = FetchReplays();
    bytes += finished.ByteSizeLong();
    for (v1::Recordings::File& file : *finished.mutable_files()) *all.add_files() = std::move(file);
    all.set_dropped(all.dropped() + finished.dropped());
    if (!finished.more()) return;
  }
  all.set_more(true);
}

absl::Status HostedBatch::Apply(const v1::FetchReplaysRequest& call, Answer& answer) {
  if (call.stop() && recorder_ != nullptr) recorder_->Stop();
  *answer.response.mutable_recordings() = FetchReplays();
  return absl::OkStatus();
}

absl::Status HostedBatch::Apply(const v1::SaveCheckpointRequest& call, Answer& answer) {
  XW_ASSIGN_OR_RETURN(answer.memory, host_.memory.Take(Count(GamesOf(call)) * 2 *
                                                       MaxSavedGameBytes(spec().config())));
  // One that this server could not take back would be no use.
  absl::StatusOr<std::string> file =
      SaveCheckpoint(*engine_, GamesOf(call), host_.options.max_request);
  XW_RETURN_IF_ERROR(Within("--max-request", file.status()));
  answer.response.mutable_checkpoint()->set_file(*std::move(file));
  return absl::OkStatus();
}

absl::Status HostedBatch::Apply(const v1::LoadCheckpointRequest& call, Answer& answer) {
  answer.response.mutable_done();
  std::optional<Upload> upload = std::exchange(upload_, std::nullopt);
  if (call.file_bytes() != 0) {
    if (call.offset() == 0) {
      if (call.file_bytes() >
          static_cast<uint64_t>(spec().num_envs() + 1) * MaxSavedGameBytes(spec().config())) {
        return Invalid("the file is too large for a checkpoint of ", spec().num_envs(), " games");
      }
      upload = {.bytes = call.file_bytes()};
      XW_ASSIGN_OR_RETURN(upload->memory, host_.memory.Take(static_cast<int64_t>(upload->bytes)));
      upload->file.reserve(upload->bytes);
    }
    if (!upload || upload->bytes != call.file_bytes() || upload->file.size() != call.offset() ||
        call.file().size() > upload->bytes - call.offset()) {
      return Invalid(
          "this piece of a checkpoint does not follow the last; start again from offset 0");
    }
    upload->file += call.file();
    if (upload->file.size() < upload->bytes) {
      upload_ = std::move(upload);
      return absl::OkStatus();
    }
  }
  XW_ASSIGN_OR_RETURN(
      const Quota::Share copies,
      host_.memory.Take(spec().num_envs() * kBytesPerCopy + std::ssize(call.file())));
  return LoadCheckpoint(upload && call.file_bytes() != 0 ? upload->file : call.file(), *engine_);
}

}  // namespace xworld
