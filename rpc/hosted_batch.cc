#include "rpc/hosted_batch.h"

#include <optional>
#include <utility>
#include <vector>

#include "configs/loader.h"
#include "configs/status.h"
#include "rpc/tensors.h"

namespace xworld {
namespace {

constexpr int kMaxConfigTexts = 16;
// A state takes at most 4 KB, so this many stay well under a message's limit of 2 GiB.
constexpr size_t kMaxStatesPerCall = 1 << 18;

template <typename Call>
Games GamesOf(const Call& call) {
  return call.has_games() ? Games(call.games().indices()) : kAllGames;
}

}  // namespace

absl::StatusOr<Config> MergeConfigs(const google::protobuf::RepeatedPtrField<v1::ConfigText>& texts,
                                    const Config& config) {
  XW_RETURN_IF_ERROR(CheckRange("the number of config texts", texts.size(), 0, kMaxConfigTexts));
  Config merged;
  for (const v1::ConfigText& text : texts) {
    XW_ASSIGN_OR_RETURN(const Config layer, ParseConfig(text));
    merged.MergeFrom(layer);
  }
  merged.MergeFrom(config);
  return merged;
}

HostedBatch::HostedBatch(std::unique_ptr<Engine> engine)
    : engine_(std::move(engine)), results_(spec()), finals_(spec()) {}

absl::StatusOr<Reply> HostedBatch::Repeat(uint64_t sequence) const {
  if (sequence <= last_sequence_ && last_sequence_ - sequence < kept_.size()) {
    return kept_[sequence % kept_.size()];
  }
  return absl::AbortedError(absl::StrCat("sequence number ", sequence,
                                         " is out of order; the next is ", last_sequence_ + 1));
}

absl::Status HostedBatch::Apply(const v1::ResetRequest& call, v1::Response& response) {
  XW_RETURN_IF_ERROR(engine_->Reset(GamesOf(call), call.seeds(), results_));
  MoveToTensors(results_, *response.mutable_results()->mutable_tensors());
  return absl::OkStatus();
}

absl::Status HostedBatch::Apply(const v1::StepRequest& call, v1::Response& response) {
  XW_RETURN_IF_ERROR(engine_->Step(GamesOf(call), call.actions(), results_, &finals_));
  MoveToTensors(results_, *response.mutable_results()->mutable_tensors());
  if (finals_.rows() > 0) MoveToTensors(finals_, *response.mutable_results()->mutable_finals());
  return absl::OkStatus();
}

absl::Status HostedBatch::Apply(const v1::ObserveRequest& call, v1::Response& response) {
  XW_RETURN_IF_ERROR(engine_->Observe(GamesOf(call), results_));
  MoveToTensors(results_, *response.mutable_results()->mutable_tensors());
  return absl::OkStatus();
}

absl::Status HostedBatch::Apply(const v1::GetStateRequest& call, v1::Response& response) {
  const Games games = GamesOf(call);
  if ((games ? games->size() : spec().num_games()) > kMaxStatesPerCall) {
    return absl::ResourceExhaustedError(
        absl::StrCat("one call can get at most ", kMaxStatesPerCall, " states"));
  }
  XW_ASSIGN_OR_RETURN(std::vector<v1::GameState> states, engine_->GetState(games));
  v1::GetStateResponse& reply = *response.mutable_states();
  for (v1::GameState& state : states) *reply.add_states() = std::move(state);
  return absl::OkStatus();
}

absl::Status HostedBatch::Apply(const v1::SetStateRequest& call, v1::Response& response) {
  response.mutable_done();
  return engine_->SetState(GamesOf(call),
                           {call.states().data(), static_cast<size_t>(call.states_size())});
}

absl::Status HostedBatch::Apply(const v1::ForkRequest& call, v1::Response& response) {
  response.mutable_done();
  return engine_->Fork(call.source(), GamesOf(call), call.redraw());
}

absl::Status HostedBatch::Apply(const v1::ConfigureRequest& call, v1::Response& response) {
  XW_ASSIGN_OR_RETURN(const Config changes, MergeConfigs(call.config_texts(), call.config()));
  response.mutable_done();
  return engine_->Configure(GamesOf(call), changes,
                            call.has_tag() ? std::optional(call.tag()) : std::nullopt);
}

}  // namespace xworld
