#include "rpc/service/analysis.h"

#include <algorithm>

#include "base/cancel_scope.h"
#include "base/status.h"
#include "env/batch/state.h"
#include "eval/report/replay_cell.h"
#include "eval/report/reports.h"
#include "eval/stats/compare.h"
#include "render/picture/photographer.h"
#include "replay/playback.h"
#include "replay/verify.h"
#include "rpc/explain/last_chance.h"
#include "rpc/explain/rerun.h"
#include "rpc/service/batch_pictures.h"

namespace xworld {
namespace {

// Returns what it takes to play this file again.
Holdings ToReplay(const std::string& file) {
  constexpr int64_t kGrowth = 16;  // A continuous action grows from 3 bytes to 16.
  return {.replayed_frames = std::min<int64_t>(std::ssize(file) * kMaxFrameSkip, kMaxFramesLimit),
          .bytes = kGrowth * std::ssize(file)};
}

}  // namespace

absl::Status Analyse(const v1::CompareRequest& call, Host& host, Answer& answer) {
  const int64_t episodes = call.run().agents().empty() ? 0 : call.run().agents(0).records_size();
  XW_ASSIGN_OR_RETURN(answer.memory, host.Reserve({.records = 2 * episodes}));
  XW_ASSIGN_OR_RETURN(const Metric metric, FindMetric(call.metric()));
  XW_ASSIGN_OR_RETURN(
      const v1::Comparisons comparisons,
      Compare(call.run(), call.baseline(), call.run_name(), call.baseline_name(), metric));
  v1::CompareResponse& response = *answer.response.mutable_compared();
  *response.mutable_comparisons() = comparisons.comparisons();
  response.set_text(ComparisonReport(comparisons, metric).text());
  return absl::OkStatus();
}

absl::Status Analyse(const v1::VerifyReplayRequest& call, Host& host, Answer& answer) {
  XW_ASSIGN_OR_RETURN(answer.memory, host.Reserve(ToReplay(call.file())));
  const absl::StatusOr<Replay> replay = Replay::Parse(call.file());
  v1::VerifyReplayResponse& response = *answer.response.mutable_verified();
  *response.mutable_verdict() = Verify(replay, /*with_timeline=*/true);
  if (replay.ok()) response.set_actions(replay->StepActions());
  return absl::OkStatus();
}

absl::Status Analyse(const v1::ShowReplayRequest& call, Host& host, Answer& answer) {
  constexpr int64_t kPageBytes = 4 << 20;  // The page is copied several times.
  Holdings holdings = ToReplay(call.file());
  holdings.bytes = 4 * holdings.bytes + kPageBytes + 64 * std::ssize(call.title());
  XW_ASSIGN_OR_RETURN(answer.memory, host.Reserve(holdings));
  XW_ASSIGN_OR_RETURN(const Replay replay, Replay::Parse(call.file()));
  const absl::StatusOr<std::string> page =
      host.options.replay_page ? host.options.replay_page(call.title(), call.file())
                               : absl::UnimplementedError("this server has no pages");
  answer.response.mutable_shown()->set_html(
      ReplayCell(call.title(), replay.message().outcome(),
                 DrawEpisodes({{call.file()}}, /*plain=*/true, host.pool)[0], page));
  return absl::OkStatus();
}

absl::Status Analyse(const v1::SeekReplayRequest& call, Host& host, Answer& answer) {
  XW_ASSIGN_OR_RETURN(answer.memory, host.Reserve(ToReplay(call.file())));
  XW_ASSIGN_OR_RETURN(const Replay replay, Replay::Parse(call.file()));
  XW_RETURN_IF_ERROR(CheckRange("frame", call.frame(), replay.first_frame(), replay.last_frame()));
  *answer.response.mutable_state() =
      ExportState(Playback(replay.replay_view()).Seek(call.frame()), replay.config());
  return absl::OkStatus();
}

absl::Status Analyse(const v1::ProbabilitiesRequest& call, Host& host, Answer& answer) {
  constexpr int kMaxSteps = 5'000'000;
  XW_ASSIGN_OR_RETURN(const Quota::Share playing, host.Reserve(ToReplay(call.file())));
  XW_ASSIGN_OR_RETURN(const Replay replay, ParseVerified(call.file()));
  const int64_t steps = replay.replay_view().steps();
  XW_RETURN_IF_ERROR(CheckRange("the number of steps", steps, 1, kMaxSteps));
  constexpr int64_t kRowBytes = kDiscreteActions * sizeof(float);
  XW_ASSIGN_OR_RETURN(answer.memory, host.Reserve({.bytes = 2 * kRowBytes * steps}));
  XW_ASSIGN_OR_RETURN(const Preferences preferences,
                      PreferencesOf(call.agent(), replay, call.player(), host));
  answer.response.mutable_probabilities()->set_values(AsBytes(preferences.probabilities));
  return absl::OkStatus();
}

absl::Status Analyse(const v1::LastChanceRequest& call, Host& host, Answer& answer) {
  XW_ASSIGN_OR_RETURN(answer.memory, host.Reserve(ToReplay(call.file())));
  XW_ASSIGN_OR_RETURN(const Replay replay, ParseVerified(call.file()));
  XW_ASSIGN_OR_RETURN(const std::optional<int> step, LastChance(replay, call.player(), host));
  v1::LastChanceResponse& response = *answer.response.mutable_last_chance();
  if (step) response.set_step(*step);
  return absl::OkStatus();
}

absl::Status Analyse(const v1::TakeOverRequest& call, Host& host, Answer& answer) {
  XW_ASSIGN_OR_RETURN(const Quota::Share playing, host.Reserve(ToReplay(call.file())));
  XW_ASSIGN_OR_RETURN(const Replay replay, ParseVerified(call.file()));
  const int64_t most_steps = replay.config().max_frames() / replay.config().frame_skip();
  const int64_t most_bytes = most_steps * replay.players() * BytesPerAction(true);
  XW_ASSIGN_OR_RETURN(answer.memory, host.Reserve({.bytes = 4 * most_bytes}));
  XW_ASSIGN_OR_RETURN(*answer.response.mutable_taken_over()->mutable_file(),
                      TakeOver(call.agent(), replay, call.player(), call.step(), host));
  return absl::OkStatus();
}

absl::Status Analyse(const v1::RenderReplayRequest& call, Host& host, Answer& answer) {
  XW_ASSIGN_OR_RETURN(const Quota::Share playing, host.Reserve(ToReplay(call.file())));
  XW_ASSIGN_OR_RETURN(const Replay replay, ParseVerified(call.file()));
  const ReplayView recorded = replay.replay_view();
  XW_RETURN_IF_ERROR(CheckRange("player", call.player(), 0, replay.players() - 1));
  XW_RETURN_IF_ERROR(CheckRange("start", call.start(), 0, recorded.steps()));
  XW_RETURN_IF_ERROR(CheckRange("stop", call.stop(), call.start(), recorded.steps() + 1));
  const Config::Camera camera = CameraOf(call, replay.config());
  XW_ASSIGN_OR_RETURN(answer.memory, ReservePictures(camera, call.stop() - call.start(), host));
  XW_ASSIGN_OR_RETURN(const Quota::Share canvas,
                      host.Reserve({.canvas_pixels = int64_t{call.width()} * call.height()}));
  XW_ASSIGN_OR_RETURN(render::Photographer photographer,
                      render::Photographer::Create(camera, host.pool));
  v1::Pictures& pictures = *answer.response.mutable_pictures();
  *pictures.mutable_spec() = photographer.spec();
  pictures.mutable_pixels()->reserve(size_t{3} * call.width() * call.height() *
                                     (call.stop() - call.start()));
  Playback playback(recorded);
  for (int step = call.start(); step < call.stop(); ++step) {
    CancelScope::Check();
    XW_ASSIGN_OR_RETURN(
        const render::Image image,
        photographer.Shoot(playback.Seek(recorded.FrameAfter(step)), call.player()));
    pictures.mutable_pixels()->append(AsBytes(image.pixels));
  }
  return absl::OkStatus();
}

}  // namespace xworld
