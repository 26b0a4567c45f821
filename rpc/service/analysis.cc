#include "rpc/service/analysis.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/json.h"
#include "base/status.h"
#include "env/batch/state.h"
#include "eval/report/overview.h"
#include "eval/report/report_files.h"
#include "eval/report/tables.h"
#include "eval/run/checks.h"
#include "eval/run/plan.h"
#include "eval/run/seating.h"
#include "eval/run/sweep.h"
#include "eval/stats/aggregate.h"
#include "eval/stats/compare.h"
#include "eval/stats/summary.h"
#include "replay/playback.h"
#include "replay/verify.h"
#include "rpc/service/agents.h"

namespace xworld {
namespace {

constexpr size_t kMaxCsvNameBytes = 256 << 20;

absl::Status PlanEvaluation(const v1::PlanEvaluationRequest& call, Host& host,
                            v1::Evaluation& evaluation) {
  XW_ASSIGN_OR_RETURN(const std::vector<v1::Plan> plans, MakePlans(call, host));
  for (const v1::Plan& plan : plans) {
    v1::Evaluation::Part& part = *evaluation.add_parts();
    *part.mutable_plan() = plan;
    part.set_json(ToJson(plan));
    part.set_name(PartName(plan));
    if (!call.sweep().empty() && evaluation.parts_size() > 1) continue;
    const std::vector<uint64_t> seeds = SeedsOf(plan);
    part.mutable_seeds()->Add(seeds.begin(), seeds.end());
    if (!IsTournament(plan)) continue;
    const std::vector<int32_t> seating = Seating(plan);
    part.mutable_seating()->Add(seating.begin(), seating.end());
  }
  return absl::OkStatus();
}

absl::Status SummariseRun(const v1::SummariseRequest& call, v1::Summary& summary) {
  XW_ASSIGN_OR_RETURN(*summary.mutable_report(), MakeReport(call.plan(), call.performances()));
  summary.set_text(absl::StrCat(AsText(summary.report()), kIntervalNote));
  return absl::OkStatus();
}

absl::Status CompareRuns(const v1::CompareRequest& call, v1::CompareResponse& response) {
  XW_ASSIGN_OR_RETURN(const v1::Comparisons comparisons,
                      Compare(call.run(), call.baseline(), call.run_name(), call.baseline_name()));
  *response.mutable_comparisons() = comparisons.comparisons();
  response.set_text(absl::StrCat(AsText(comparisons), kIntervalNote));
  return absl::OkStatus();
}

absl::Status BuildReport(const v1::BuildReportRequest& call, ThreadPool& pool, v1::Files& files) {
  XW_RETURN_IF_ERROR(CheckRange("the number of replays", call.replays_size(), 0,
                                kMaxAgents * (kWorstEpisodes + kTypicalEpisodes)));
  size_t names = 0;  // The CSV has one on each row.
  for (const v1::AgentSummary& agent : call.report().agents()) {
    names += agent.name().size() * agent.records_size();
  }
  XW_RETURN_IF_ERROR(CheckRange("the bytes of names in the CSV", names, 0, kMaxCsvNameBytes));
  ReplaysOfRun replays;
  for (const v1::BuildReportRequest::Replay& given : call.replays()) {
    absl::StatusOr<Replay> replay = Replay::Parse(given.file());
    if (replay.ok()) replays.emplace(std::pair{given.agent(), given.episode()}, *std::move(replay));
  }
  XW_ASSIGN_OR_RETURN(files, ReportFiles(call.report(), replays, pool));
  return absl::OkStatus();
}

// At most.
size_t NamesInCsv(const v1::SummariseTournamentRequest& call) {
  size_t longest = 0;
  for (const v1::Plan::Agent& agent : call.plan().agents()) {
    longest = std::max(longest, agent.name().size());
  }
  return longest * call.records_size() * std::clamp(call.plan().config().players(), 0, kMaxPlayers);
}

absl::Status SummariseSweep(const v1::SummariseSweepRequest& call, v1::Overview& response) {
  XW_ASSIGN_OR_RETURN(Overview overview, SweepOverview(call.reports()));
  response.set_text(absl::StrCat(overview.text, kIntervalNote));
  *response.mutable_files() = std::move(overview.files);
  return absl::OkStatus();
}

absl::Status AggregateRuns(const v1::AggregateRunsRequest& call, v1::Overview& response) {
  XW_ASSIGN_OR_RETURN(*response.mutable_aggregate(), Aggregate(call.methods()));
  Overview overview = MethodsOverview(response.aggregate());
  response.set_text(overview.text);
  *response.mutable_files() = std::move(overview.files);
  return absl::OkStatus();
}

absl::Status SummariseTournament(const v1::SummariseTournamentRequest& call,
                                 v1::Overview& response) {
  XW_RETURN_IF_ERROR(
      CheckRange("the bytes of names in the CSV", NamesInCsv(call), 0, kMaxCsvNameBytes));
  XW_ASSIGN_OR_RETURN(*response.mutable_standings(), MakeStandings(call.plan(), call.records()));
  Overview overview = TournamentOverview(response.standings(), call.plan(), call.records());
  response.set_text(overview.text);
  *response.mutable_files() = std::move(overview.files);
  return absl::OkStatus();
}

absl::Status VerifyReplay(const v1::VerifyReplayRequest& call, v1::VerifyReplayResponse& response) {
  const absl::StatusOr<Replay> replay = Replay::Parse(call.file());
  *response.mutable_verdict() = Verify(replay, /*with_timeline=*/true);
  if (replay.ok()) response.set_actions(replay->StepActions());
  return absl::OkStatus();
}

absl::Status SeekReplay(const v1::SeekReplayRequest& call, v1::GameState& state) {
  XW_ASSIGN_OR_RETURN(const Replay replay, Replay::Parse(call.file()));
  XW_RETURN_IF_ERROR(CheckRange("frame", call.frame(), replay.first_frame(), replay.last_frame()));
  state = ExportState(Playback(replay.replay_view()).Seek(call.frame()), replay.config());
  return absl::OkStatus();
}

}  // namespace

int64_t BytesToAnalyse(const v1::Request& request) {
  constexpr int64_t kPerSeed = 32;
  constexpr int64_t kPerRecord = 512;
  constexpr int64_t kPerWrittenRecord = 2048;  // As JSON and CSV, and without its agent's name.
  constexpr int64_t kPerReplayByte = 16;       // A continuous action grows from 3 bytes to 16.
  constexpr int64_t kCopies = 4;
  constexpr int64_t kForPictures = 16 << 20;
  const auto of_replay = [](const std::string& file) {
    const int64_t frames = std::min<int64_t>(std::ssize(file) * kMaxFrameSkip, kMaxFramesLimit);
    return kPerReplayByte * std::ssize(file) + Playback::Bytes(static_cast<int>(frames));
  };
  int64_t bytes = 0;
  if (request.has_plan_evaluation()) {
    bytes = (request.plan_evaluation().tournament() ? 4 * kPerSeed : kPerSeed) *
            std::clamp(request.plan_evaluation().plan().episodes(), 0, kMaxEpisodes);
  }
  if (!request.plan_evaluation().sweep().empty()) {
    bytes += kMaxSweepPoints *
             (kPerWrittenRecord + kCopies * request.plan_evaluation().plan().ByteSizeLong());
  }
  bytes += kPerSeed *
           (request.summarise_sweep().ByteSizeLong() + request.aggregate_runs().ByteSizeLong());
  if (const auto& call = request.summarise_tournament(); request.has_summarise_tournament()) {
    constexpr int64_t kPerPairOfAgents = 16 << 10;  // Its resamples.
    const int64_t agents = std::min(call.plan().agents_size(), kMaxAgents);
    bytes += kPerPairOfAgents * agents * agents + kPerSeed * call.ByteSizeLong() +
             2 * std::min(NamesInCsv(call), kMaxCsvNameBytes);
  }
  for (const v1::Performance& performance : request.summarise().performances()) {
    bytes += kPerRecord * performance.records_size();
  }
  for (const v1::AgentSummary& agent : request.compare().run().agents()) {
    bytes = std::max(bytes, kPerRecord * agent.records_size());
  }
  for (const v1::AgentSummary& agent : request.build_report().report().agents()) {
    bytes += (kPerWrittenRecord + 2 * std::ssize(agent.name())) * agent.records_size();
  }
  int64_t playing = 0;  // One replay at a time.
  for (const v1::BuildReportRequest::Replay& replay : request.build_report().replays()) {
    bytes += std::ssize(replay.file()) + (1 << 20);
    playing = std::max(playing, kForPictures + of_replay(replay.file()));
  }
  if (request.has_verify_replay()) playing = of_replay(request.verify_replay().file());
  if (request.has_seek_replay()) playing = of_replay(request.seek_replay().file());
  return bytes + playing + kPerSeed * std::ssize(request.check_resume().stored_json());
}

absl::Status Analyse(const v1::Request& request, Host& host, v1::Response& response) {
  switch (request.call_case()) {
    case v1::Request::kPlanEvaluation:
      return PlanEvaluation(request.plan_evaluation(), host, *response.mutable_evaluation());
    case v1::Request::kCheckResume:
      response.mutable_done();
      return CheckCanResume(request.check_resume().stored_json(), request.check_resume().plan());
    case v1::Request::kSummarise:
      return SummariseRun(request.summarise(), *response.mutable_summary());
    case v1::Request::kCompare:
      return CompareRuns(request.compare(), *response.mutable_compared());
    case v1::Request::kBuildReport:
      return BuildReport(request.build_report(), host.pool, *response.mutable_files());
    case v1::Request::kSummariseSweep:
      return SummariseSweep(request.summarise_sweep(), *response.mutable_overview());
    case v1::Request::kAggregateRuns:
      return AggregateRuns(request.aggregate_runs(), *response.mutable_overview());
    case v1::Request::kSummariseTournament:
      return SummariseTournament(request.summarise_tournament(), *response.mutable_overview());
    case v1::Request::kVerifyReplay:
      return VerifyReplay(request.verify_replay(), *response.mutable_verified());
    case v1::Request::kSeekReplay:
      return SeekReplay(request.seek_replay(), *response.mutable_state());
    default:
      return absl::UnimplementedError("the request holds no call that this server knows");
  }
}

}  // namespace xworld
