#include "rpc/service/hosted_batch.h"

#include "base/bounded_parse.h"
#include "base/status.h"
#include "configs/loader.h"
#include "env/batch/spec.h"

namespace xworld {

absl::StatusOr<std::unique_ptr<HostedBatch>> HostedBatch::Create(const v1::CreateRequest& request,
                                                                 Host& host) {
  const int games = request.num_envs();
  XW_RETURN_IF_ERROR(CheckRange("num_envs", games, 1, kMaxBatchGames));
  XW_ASSIGN_OR_RETURN(const Config changes, MergeConfigs(request.config_texts(), request.config()));
  XW_ASSIGN_OR_RETURN(const Config config, Resolve(changes));
  if (!v1::Compression_IsValid(request.compression())) {
    return Invalid("compression ", request.compression(), " is unknown");
  }
  const int64_t results = BytesOf(
      {.result_rows = 1}, MakeSpec(config, games, request.autoreset(), request.all_players()));
  if (results * games > kMaxReplyBytes) {
    return Invalid("a step's reply could pass 2 GB; with this config a batch can have at most ",
                   kMaxReplyBytes / results, " games");
  }

  EngineOptions options = {.config = config,
                           .num_envs = games,
                           .autoreset = request.autoreset(),
                           .all_players = request.all_players(),
                           .has_opponents = !request.opponents().empty()};
  if (request.has_info_keys()) {
    options.info.emplace(request.info_keys().names().begin(), request.info_keys().names().end());
  }
  XW_ASSIGN_OR_RETURN(HostedEngine hosted, HostedEngine::Create(options, host));
  std::unique_ptr<HostedBatch> batch(
      new HostedBatch(host, std::move(hosted), request.compression() == v1::ZSTD));
  if (options.has_opponents) {
    batch->opponents_ =
        std::make_unique<HostedOpponents>(batch->engine_, host, config.frame_skip());
    XW_RETURN_IF_ERROR(batch->opponents_->Set(kAllGames, request.opponents()));
    batch->engine_.set_opponents(batch->opponents_.get());
  }
  return batch;
}

HostedBatch::HostedBatch(Host& host, HostedEngine hosted, bool compress)
    : host_(host),
      hosted_(std::move(hosted)),
      engine_(*hosted_.engine),
      buffers_(spec(), compress ? &host.pool : nullptr),
      agents_(engine_, host),
      order_(host, [this](Answer& old) {
        if (old.response.has_results() && !old.memory) {
          buffers_.Reclaim(*old.response.mutable_results());
        }
        agents_.Reclaim(old);
      }) {}

absl::Status HostedBatch::CheckNoList(std::string_view what) const {
  if (!list_) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(what, " while a list is played"));
}

absl::Status HostedBatch::CheckNotRecorded() const {
  if (!recording_.active()) return absl::OkStatus();
  return absl::FailedPreconditionError(
      "the batch is being recorded already; stop that, and fetch its replays, first");
}

v1::Results& HostedBatch::SendResults(int32_t buffer, Answer& answer) {
  v1::Results& results = *answer.response.mutable_results();
  buffers_.Send(buffer, results);
  results.set_draining(host_.draining);
  return results;
}

absl::Status HostedBatch::Apply(const v1::ResetRequest& call, Answer& answer) try {
  XW_RETURN_IF_ERROR(CheckNoList("the games cannot be reset"));
  XW_ASSIGN_OR_RETURN(Timestep * results, buffers_.Buffer(call.shared_buffer()));
  XW_RETURN_IF_ERROR(engine_.Reset(GamesOf(call), call.seeds(), *results));
  SendResults(call.shared_buffer(), answer);
  return absl::OkStatus();
} catch (const std::bad_alloc&) {
  return OutOfMemoryInMidCall();
}

absl::Status HostedBatch::Apply(const v1::StepRequest& call, Answer& answer) try {
  XW_ASSIGN_OR_RETURN(Timestep * results, buffers_.Buffer(call.shared_buffer()));
  XW_RETURN_IF_ERROR(
      list_ ? list_->Step(call, *results)
            : engine_.Step(GamesOf(call), call.actions(), *results, &buffers_.finals()));
  if (!list_) host_.steps += results->rows();
  v1::Results& sent = SendResults(call.shared_buffer(), answer);
  if (list_) *sent.mutable_progress() = list_->TakeProgress();
  if (sent.progress().done()) list_.reset();
  if (call.fetch_replays()) *sent.mutable_recordings() = recording_.Fetch();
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
                        host_.Reserve({.result_rows = Count(GamesOf(call), spec())}, spec()));
  }
  XW_RETURN_IF_ERROR(engine_.Observe(GamesOf(call), *results));
  SendResults(call.shared_buffer(), answer);
  return absl::OkStatus();
}

absl::Status HostedBatch::Apply(const v1::GetStateRequest& call, Answer& answer) {
  const Games games = GamesOf(call);
  if (Count(games, spec()) > kMaxStatesPerCall) {
    return absl::ResourceExhaustedError(
        absl::StrCat("one call can get at most ", kMaxStatesPerCall, " states"));
  }
  XW_ASSIGN_OR_RETURN(answer.memory, host_.Reserve({.states = Count(games, spec())}, spec()));
  v1::GetStateResponse& reply = *answer.response.mutable_states();
  return engine_.GetState(games, [&](const v1::GameState& state) {
    if (call.packed()) {
      state.AppendToString(reply.add_packed_states());
    } else {
      *reply.add_states() = state;
    }
  });
}

absl::Status HostedBatch::Apply(const v1::SetStateRequest& call, Answer& answer) {
  const bool packed = !call.packed_states().empty();
  if (packed && !call.states().empty()) return Invalid("give states or packed_states, not both");
  const int count = call.states_size() + call.packed_states_size();
  XW_ASSIGN_OR_RETURN(const Quota::Share copies, host_.Reserve({.game_copies = count}));
  answer.response.mutable_done();
  v1::GameState unpacked;
  const auto state_at = [&](int row) -> absl::StatusOr<const v1::GameState*> {
    constexpr size_t kMaxStateBytes = 1 << 20;
    if (!packed) return &call.states(row);
    XW_RETURN_IF_ERROR(ParseBounded(call.packed_states(row), kMaxStateBytes, unpacked));
    return &unpacked;
  };
  return engine_.SetState(GamesOf(call), count, state_at, call.bring_reward());
}

absl::Status HostedBatch::Apply(const v1::ForkRequest& call, Answer& answer) try {
  answer.response.mutable_done();
  return Copies().Fork(call);
} catch (const std::bad_alloc&) {
  return OutOfMemoryInMidCall();
}

absl::Status HostedBatch::Apply(const v1::ConfigureRequest& call, Answer& answer) {
  XW_ASSIGN_OR_RETURN(const Config changes, MergeConfigs(call.config_texts(), call.config()));
  answer.response.mutable_done();
  return engine_.Configure(GamesOf(call), changes,
                           call.has_tag() ? std::optional(call.tag()) : std::nullopt);
}

absl::Status HostedBatch::Apply(const v1::SetOpponentsRequest& call, Answer& answer) {
  if (!opponents_) return absl::FailedPreconditionError("the batch was created without opponents");
  answer.response.mutable_done();
  return opponents_->Set(GamesOf(call), call.opponents());
}

absl::Status HostedBatch::Apply(const v1::RenderRequest& call, Answer& answer) {
  return pictures_.Render(call, engine_, host_, answer);
}

absl::Status HostedBatch::Apply(const v1::AdviseRequest& call, Answer& answer) {
  return agents_.Advise(call, answer);
}

absl::Status HostedBatch::Apply(const v1::RolloutRequest& call, Answer& answer) {
  XW_RETURN_IF_ERROR(CheckNoList("there can be no rollout"));
  return agents_.PlayRollout(call, buffers_.compresses(), recording_, answer);
}

absl::Status HostedBatch::Apply(const v1::StartListRequest& call, Answer& answer) try {
  XW_RETURN_IF_ERROR(CheckNoList("no other can start"));
  XW_RETURN_IF_ERROR(CheckNotRecorded());
  XW_ASSIGN_OR_RETURN(list_, BatchList::Start(call, engine_, host_, **buffers_.Buffer(0)));
  *SendResults(0, answer).mutable_progress() = list_->TakeProgress();
  return absl::OkStatus();
} catch (const std::bad_alloc&) {
  return OutOfMemoryInMidCall();
}

absl::Status HostedBatch::Apply(const v1::RecordRequest& call, Answer& answer) {
  XW_RETURN_IF_ERROR(CheckNoList("the games cannot be recorded"));
  XW_RETURN_IF_ERROR(CheckNotRecorded());
  answer.response.mutable_done();
  return recording_.Start(call, engine_, host_);
}

absl::Status HostedBatch::Apply(const v1::FetchReplaysRequest& call, Answer& answer) {
  *answer.response.mutable_recordings() = recording_.Fetch(call.stop());
  return absl::OkStatus();
}

absl::Status HostedBatch::Apply(const v1::SaveCheckpointRequest& call, Answer& answer) {
  if (call.has_last_sequence() && call.last_sequence() != order_.last_sequence()) {
    return absl::FailedPreconditionError("the batch has changed since the copy was to be taken");
  }
  return Copies().Save(GamesOf(call), answer);
}

absl::Status HostedBatch::Apply(const v1::LoadCheckpointRequest& call, Answer& answer) {
  answer.response.mutable_done();
  return upload_.Add(call, spec(), host_,
                     [&](std::string_view file) { return Copies().Load(file); });
}

}  // namespace xworld
