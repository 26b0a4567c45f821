#include "rpc/service/analysis.h"

#include <algorithm>

#include "base/status.h"
#include "env/batch/state.h"
#include "eval/report/replay_cell.h"
#include "eval/report/reports.h"
#include "eval/stats/compare.h"
#include "replay/playback.h"
#include "replay/verify.h"

namespace xworld {
namespace {

// What it takes to play this file again.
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

}  // namespace xworld
