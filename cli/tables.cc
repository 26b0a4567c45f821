#include "cli/tables.h"

#include <iostream>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "cli/output.h"

namespace xworld::cli {
namespace {

using Rows = std::vector<std::vector<std::string>>;

std::string Percent(double share) { return absl::StrFormat("%.1f%%", 100 * share); }

std::string WithInterval(double value, const v1::Interval& interval,
                         std::string (*format)(double) = Grouped) {
  return absl::StrFormat("%s [%s to %s]", format(value), format(interval.low()),
                         format(interval.high()));
}

}  // namespace

void PrintReport(const v1::Report& report) {
  std::cout << absl::StrFormat("%s episodes each of %s, seed %d, through gRPC on %s\n",
                               Grouped(report.agents(0).episodes()), report.config_name(),
                               report.seed(), report.simd_target());
  Rows scores = {{"score", "mean", "IQM", "median", "lowest 10%", "lowest 1%"}};
  Rows endings = {
      {"ending", "time_limit", "rival", "meteor", "edge", "hole", "contacts", "steps/s"}};
  Rows survival = {{"reached"}};
  for (const v1::Survival& point : report.agents(0).survival()) {
    survival[0].push_back(Grouped(point.distance()));
  }
  for (const v1::AgentSummary& agent : report.agents()) {
    const v1::ScoreSummary& s = agent.score();
    scores.push_back({agent.name(), WithInterval(s.mean(), s.mean_interval()),
                      WithInterval(s.iqm(), s.iqm_interval()), Grouped(s.median()),
                      Grouped(s.q10()), Grouped(s.q01())});
    const v1::EndingCounts& e = agent.endings();
    endings.push_back({agent.name()});
    for (const int count : {e.time_limit(), e.rival(), e.meteor(), e.edge(), e.hole()}) {
      endings.back().push_back(Percent(static_cast<double>(count) / agent.episodes()));
    }
    endings.back().push_back(absl::StrFormat("%.2f", agent.contacts_per_episode()));
    endings.back().push_back(Grouped(agent.steps_per_second()));
    survival.push_back({agent.name()});
    for (const v1::Survival& point : agent.survival()) {
      survival.back().push_back(Percent(point.share()));
    }
  }
  for (const Rows& rows : {scores, endings, survival}) {
    std::cout << "\n";
    PrintTable(rows);
  }
  std::cout << "\n";
  if (!report.comparisons().empty()) PrintComparisons(report.comparisons());
}

void PrintComparisons(const google::protobuf::RepeatedPtrField<v1::Comparison>& comparisons) {
  Rows rows = {{"on the same seeds", "mean difference", "scores more on"}};
  for (const v1::Comparison& c : comparisons) {
    rows.push_back(
        {c.agent() + " against " + c.baseline(),
         WithInterval(c.difference(), c.difference_interval()),
         WithInterval(c.probability_of_improvement(), c.probability_interval(), Percent)});
  }
  PrintTable(rows);
  std::cout << "\n";
}

void PrintIntervalNote() {
  std::cout << "Brackets are 95% intervals over episodes, not over training runs.\n";
}

}  // namespace xworld::cli
