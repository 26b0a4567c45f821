#include "rpc/hosted_batch.h"

#include <optional>
#include <utility>
#include <vector>

#include "absl/log/log.h"
#include "agents/registry.h"
#include "configs/loader.h"
#include "configs/status.h"
#include "render/renderer.h"
#include "rpc/tensors.h"

namespace xworld {
namespace {

constexpr int kMaxConfigTexts = 16;
constexpr size_t kMaxPictureBytesPerCall = 1 << 30;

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
    Merge(layer, merged);
  }
  Merge(config, merged);
  return merged;
}

HostedBatch::HostedBatch(std::unique_ptr<Engine> engine, ThreadPool& pool)
    : engine_(std::move(engine)), pool_(pool), results_(spec()), finals_(spec()) {}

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
  if (Count(games) > kMaxStatesPerCall) {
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

absl::Status HostedBatch::Apply(const v1::RenderRequest& call, v1::Response& response) {
  Config::Camera camera = spec().config().camera();
  camera.set_width(call.width());
  camera.set_height(call.height());
  camera.set_view(call.view());
  if (camera.SerializeAsString() != painter_camera_) {
    XW_ASSIGN_OR_RETURN(painter_, render::MakePictureRenderer(camera, pool_));
    if (painter_camera_.empty()) {
      LOG(INFO) << "pictures are drawn by " << painter_->spec().renderer();
    }
    painter_camera_ = camera.SerializeAsString();
  }
  const Games games = GamesOf(call);
  const size_t bytes = size_t{3} * call.width() * call.height();
  if (Count(games) > kMaxPictureBytesPerCall / bytes) {
    return absl::ResourceExhaustedError(absl::StrCat(
        "one call can render at most ", kMaxPictureBytesPerCall / bytes, " pictures of this size"));
  }
  v1::Pictures& pictures = *response.mutable_pictures();
  *pictures.mutable_spec() = painter_->spec();
  pictures.mutable_pixels()->resize(Count(games) * bytes);
  return engine_->Draw(games, *painter_,
                       reinterpret_cast<uint8_t*>(pictures.mutable_pixels()->data()), bytes);
}

absl::Status HostedBatch::Apply(const v1::AdviseRequest& call, v1::Response& response) {
  Config config = spec().config();
  config.set_observation(Config::STATE);
  const v1::Spec drivers_view = MakeSpec(config, spec().num_games(), spec().autoreset());
  XW_ASSIGN_OR_RETURN(const std::unique_ptr<Agent> agent,
                      MakeBuiltInAgent(call.agent(), drivers_view, pool_));
  Timestep seen(drivers_view);
  XW_RETURN_IF_ERROR(engine_->Observe(GamesOf(call), seen));
  agent->Act(seen, *response.mutable_advice()->mutable_actions());
  return absl::OkStatus();
}

}  // namespace xworld
