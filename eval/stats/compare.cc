#include "eval/stats/compare.h"

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "base/json.h"
#include "base/status.h"
#include "eval/run/checks.h"
#include "eval/run/plan.h"
#include "eval/stats/statistics.h"

namespace xworld {

absl::StatusOr<v1::Comparison> Compare(const v1::AgentSummary& agent,
                                       const v1::AgentSummary& baseline) {
  if (agent.records().empty() ||
      !std::ranges::equal(agent.records(), baseline.records(), {}, &v1::EpisodeRecord::episode_seed,
                          &v1::EpisodeRecord::episode_seed)) {
    return Invalid("the seeds differ, so the episodes cannot be paired");
  }
  std::vector<double> differences;
  differences.reserve(agent.records_size());
  for (int i = 0; i < agent.records_size(); ++i) {
    differences.push_back(agent.records(i).score() - baseline.records(i).score());
  }
  std::ranges::sort(differences);
  const Statistic share_won = [](std::span<const double> sorted) {
    const auto ties = std::ranges::equal_range(sorted, 0.0);
    return (static_cast<double>(sorted.end() - ties.end()) + static_cast<double>(ties.size()) / 2) /
           static_cast<double>(sorted.size());
  };
  const std::vector<v1::Interval> intervals = Bootstrap(differences, {Mean, share_won});
  v1::Comparison comparison;
  comparison.set_agent(agent.name());
  comparison.set_baseline(baseline.name());
  comparison.set_difference(Mean(differences));
  comparison.set_probability_of_improvement(share_won(differences));
  *comparison.mutable_difference_interval() = intervals[0];
  *comparison.mutable_probability_interval() = intervals[1];
  return comparison;
}

absl::StatusOr<v1::Comparisons> Compare(const v1::Report& run, const v1::Report& baseline,
                                        std::string_view run_name, std::string_view baseline_name) {
  for (const std::string_view name : {run_name, baseline_name}) {
    if (!name.empty()) XW_RETURN_IF_ERROR(CheckName(name));
  }
  XW_RETURN_IF_ERROR(CheckReport(run));
  XW_RETURN_IF_ERROR(CheckReport(baseline));
  const std::string differences = Differences(WorldOf(baseline.config()), WorldOf(run.config()));
  if (!differences.empty()) return Invalid("the configs differ:\n", differences);
  const auto list = [](const v1::Report& report) {
    return absl::StrCat(report.agents(0).records_size(), " episodes from seed ", report.seed());
  };
  if (list(run) != list(baseline)) {
    return Invalid("the seeds differ: ", list(run), " cannot be paired with ", list(baseline));
  }
  v1::Comparisons comparisons;
  for (const v1::AgentSummary& agent : run.agents()) {
    for (const v1::AgentSummary& other : baseline.agents()) {
      v1::Comparison& comparison = *comparisons.add_comparisons();
      XW_ASSIGN_OR_RETURN(comparison, Compare(agent, other));
      comparison.set_run(run_name);
      comparison.set_baseline_run(baseline_name);
    }
  }
  return comparisons;
}

}  // namespace xworld
