#include "eval/stats/compare.h"

#include <algorithm>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "base/differences.h"
#include "base/status.h"
#include "base/utf8.h"
#include "eval/run/plan.h"
#include "eval/run/run_folder.h"
#include "eval/stats/intervals.h"
#include "eval/stats/statistics.h"

namespace xworld {
namespace {

namespace fs = std::filesystem;

// Gives the names of the runs in a folder's own folders. A run has none, even if others lie in it.
absl::StatusOr<std::set<std::string>> PartsOf(FileSource& files, const fs::path& folder) {
  XW_ASSIGN_OR_RETURN(const Findings found, FindWholeRuns(files, folder));
  std::set<std::string> parts;
  for (const fs::path& run : found.runs) {
    if (run == folder) break;
    if (run == folder / run.filename()) parts.insert(run.filename());
  }
  return parts;
}

}  // namespace

std::vector<double> Leads(const v1::AgentSummary& agent, const v1::AgentSummary& baseline,
                          const Metric& metric) {
  std::vector<double> leads(std::min(agent.records_size(), baseline.records_size()));
  for (int i = 0; i < std::ssize(leads); ++i) {
    leads[i] = metric.of(agent.records(i)) - metric.of(baseline.records(i));
  }
  std::ranges::sort(leads);
  return leads;
}

absl::StatusOr<v1::Comparison> Compare(const v1::AgentSummary& agent,
                                       const v1::AgentSummary& baseline, const Metric& metric) {
  XW_RETURN_IF_ERROR(metric.CheckHas(agent));
  XW_RETURN_IF_ERROR(metric.CheckHas(baseline));
  const std::vector<double> leads = Leads(agent, baseline, metric);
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
  const double won = metric.higher_is_better() ? ShareWon(leads) : 1 - ShareWon(leads);
  comparison.set_probability_of_improvement(won);
  // Either one might have nothing where the other is at its usual. One that has never survived, or
  // never had a contact, might do so once.
  const auto usual = [&](const v1::AgentSummary& each) {
    return std::max(std::abs(metric.MeanOver(each, comparison.episodes())),
                    metric.kind == Metric::Kind::kScore ? 0.0 : 1.0);
  };
  const Extremes extremes = {-usual(baseline), usual(agent)};
  if (const Interval found = MeanIntervals(leads, /*also_iqm=*/false, extremes)[0]) {
    *comparison.mutable_difference_interval() = *found;
  }
  *comparison.mutable_probability_interval() = ShareInterval(won, comparison.episodes());
  return comparison;
}

absl::StatusOr<v1::Comparisons> Compare(const v1::Report& run, const v1::Report& baseline,
                                        std::string_view run_name, std::string_view baseline_name,
                                        const Metric& metric) {
  for (const std::string_view name : {run_name, baseline_name}) {
    if (!name.empty()) XW_RETURN_IF_ERROR(CheckName(name));
  }
  XW_RETURN_IF_ERROR(CheckReport(run));
  XW_RETURN_IF_ERROR(CheckReport(baseline));
  const std::string differences =
      Differences(WorldOf(run.config()), "the run", WorldOf(baseline.config()), "the baseline");
  if (!differences.empty()) return Invalid("the configs differ:\n", differences);
  XW_RETURN_IF_ERROR(Within(
      "the scenarios differ",
      CheckSame(run.scenario().state(), "the run", baseline.scenario().state(), "the baseline")));
  const auto list = [](const v1::Report& report) {
    return absl::StrCat(report.agents(0).records_size(), " episodes from seed ", report.seed());
  };
  if (run.seed() != baseline.seed()) {
    return Invalid("the seeds differ: ", list(run), " cannot be paired with ", list(baseline));
  }
  v1::Comparisons comparisons;
  comparisons.set_metric(metric.name);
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
      XW_ASSIGN_OR_RETURN(comparison, Compare(agent, other, metric));
      comparison.set_run(run_name);
      comparison.set_baseline_run(baseline_name);
    }
  }
  return comparisons;
}

absl::StatusOr<v1::Comparisons> CompareFolders(FileSource& files, const std::string& run,
                                               const std::string& baseline, const Metric& metric) {
  const auto compare = [&](const std::string& one,
                           const std::string& other) -> absl::StatusOr<v1::Comparisons> {
    XW_ASSIGN_OR_RETURN(const v1::Report ours, ReadReport(files, one));
    XW_ASSIGN_OR_RETURN(const v1::Report theirs, ReadReport(files, other));
    return Compare(ours, theirs, AsUtf8(one), AsUtf8(other), metric);
  };
  XW_ASSIGN_OR_RETURN(const std::set<std::string> parts, PartsOf(files, run));
  XW_ASSIGN_OR_RETURN(const std::set<std::string> others, PartsOf(files, baseline));
  if (parts.empty() || others.empty()) return compare(run, baseline);
  std::vector<std::string> unpaired;
  std::ranges::set_symmetric_difference(parts, others, std::back_inserter(unpaired));
  if (!unpaired.empty()) return Invalid("the tasks differ: only one folder has ", unpaired[0]);
  v1::Comparisons all;
  for (const std::string& part : parts) {
    XW_ASSIGN_OR_RETURN(const auto found,
                        Within(part, compare(fs::path(run) / part, fs::path(baseline) / part)));
    all.MergeFrom(found);
  }
  return all;
}

}  // namespace xworld
