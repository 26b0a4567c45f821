#include "eval/stats/compare.h"

#include <algorithm>
#include <string>
#include <vector>

#include "base/differences.h"
#include "base/status.h"
#include "eval/run/checks.h"
#include "eval/run/plan.h"
#include "eval/stats/intervals.h"
#include "eval/stats/statistics.h"

namespace xworld {
namespace {

double MeanScore(const v1::AgentSummary& agent, size_t episodes) {
  double sum = 0;
  for (int i = 0; std::cmp_less(i, episodes); ++i) sum += agent.records(i).score();
  return sum / static_cast<double>(episodes);
}

}  // namespace

std::vector<double> Leads(const v1::AgentSummary& agent, const v1::AgentSummary& baseline) {
  std::vector<double> leads(std::min(agent.records_size(), baseline.records_size()));
  for (int i = 0; i < std::ssize(leads); ++i) {
    leads[i] = agent.records(i).score() - baseline.records(i).score();
  }
  std::ranges::sort(leads);
  return leads;
}

absl::StatusOr<v1::Comparison> Compare(const v1::AgentSummary& agent,
                                       const v1::AgentSummary& baseline) {
  const std::vector<double> leads = Leads(agent, baseline);
  const auto alike =
      std::ranges::mismatch(agent.records(), baseline.records(), {},
                            &v1::EpisodeRecord::episode_seed, &v1::EpisodeRecord::episode_seed)
          .in1 -
      agent.records().begin();
  if (leads.empty() || alike != std::ssize(leads)) {
    return Invalid("the seeds differ, so the episodes cannot be paired");
  }
  v1::Comparison comparison;
  comparison.set_agent(agent.name());
  comparison.set_baseline(baseline.name());
  comparison.set_episodes(static_cast<int32_t>(leads.size()));
  comparison.set_difference(Mean(leads));
  comparison.set_probability_of_improvement(ShareWon(leads));
  // Either one might crash at once where the other is at its usual.
  const Extremes extremes = {-MeanScore(baseline, leads.size()), MeanScore(agent, leads.size())};
  if (const Interval found = MeanIntervals(leads, /*also_iqm=*/false, extremes)[0]) {
    *comparison.mutable_difference_interval() = *found;
  }
  *comparison.mutable_probability_interval() =
      ShareInterval(ShareWon(leads), comparison.episodes());
  return comparison;
}

absl::StatusOr<v1::Comparisons> Compare(const v1::Report& run, const v1::Report& baseline,
                                        std::string_view run_name, std::string_view baseline_name) {
  for (const std::string_view name : {run_name, baseline_name}) {
    if (!name.empty()) XW_RETURN_IF_ERROR(CheckName(name));
  }
  XW_RETURN_IF_ERROR(CheckReport(run));
  XW_RETURN_IF_ERROR(CheckReport(baseline));
  const std::string differences =
      Differences(WorldOf(run.config()), "the run", WorldOf(baseline.config()), "the baseline");
  if (!differences.empty()) return Invalid("the configs differ:\n", differences);
  const auto list = [](const v1::Report& report) {
    return absl::StrCat(report.agents(0).records_size(), " episodes from seed ", report.seed());
  };
  if (run.seed() != baseline.seed()) {
    return Invalid("the seeds differ: ", list(run), " cannot be paired with ", list(baseline));
  }
  v1::Comparisons comparisons;
  const int ours = run.agents(0).records_size();
  const int theirs = baseline.agents(0).records_size();
  if (ours != theirs) {
    comparisons.set_note(absl::StrCat("The runs have ", ours, " and ", theirs,
                                      " episodes, so only the first ", std::min(ours, theirs),
                                      ", which they share, are paired."));
  }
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
