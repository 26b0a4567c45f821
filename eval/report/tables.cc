#include "eval/report/tables.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "env/rules/constants.h"
#include "eval/run/sweep.h"

namespace xworld {
namespace {

// Two runs' agents often have the same name.
std::string InRun(const std::string& run, const std::string& agent) {
  return run.empty() ? agent : run + ": " + agent;
}

Table ComparisonTable(const google::protobuf::RepeatedPtrField<v1::Comparison>& comparisons) {
  Table table = {{"on the same seeds", "mean difference", "scores more on"}};
  for (const v1::Comparison& c : comparisons) {
    table.push_back(
        {InRun(c.run(), c.agent()) + " against " + InRun(c.baseline_run(), c.baseline()),
         WithInterval(c.difference(), c.difference_interval()),
         WithInterval(c.probability_of_improvement(), c.probability_interval(), Percent)});
  }
  return table;
}

}  // namespace

std::string Percent(double share) { return absl::StrFormat("%.1f%%", 100 * share); }

std::string WithInterval(double value, const v1::Interval& interval,
                         std::string (*format)(double)) {
  if (&interval == &v1::Interval::default_instance()) return format(value);  // There is none.
  return absl::StrFormat("%s [%s to %s]", format(value), format(interval.low()),
                         format(interval.high()));
}

std::string Clock(int frame) {
  const int seconds = frame / kFramesPerSecond;
  return absl::StrFormat("%d:%02d.%02d", seconds / 60, seconds % 60,
                         frame % kFramesPerSecond * 100 / kFramesPerSecond);
}

std::string EndingName(v1::Ending ending) { return absl::AsciiStrToLower(v1::Ending_Name(ending)); }

std::string Label(const v1::AgentSummary& agent) {
  return agent.name() + (agent.sees_true_state() ? " (sees the true state)" : "");
}

std::string Headline(const v1::Report& report) {
  return absl::StrFormat("%s episodes each of %s, seed %d", Grouped(report.agents(0).episodes()),
                         ConfigName(report), report.seed());
}

std::vector<Table> ReportTables(const v1::Report& report) {
  Table scores = {{"score", "mean", "IQM", "median", "lowest 10%", "lowest 1%"}};
  Table endings = {
      {"ending", "time_limit", "rival", "meteor", "edge", "hole", "contacts", "steps/s"}};
  Table survival = {{"reached"}};
  for (const v1::Survival& point : report.agents(0).survival()) {
    survival[0].push_back(Grouped(point.distance()));
  }
  for (const v1::AgentSummary& agent : report.agents()) {
    const v1::ScoreSummary& s = agent.score();
    scores.push_back({Label(agent), WithInterval(s.mean(), s.mean_interval()),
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
  std::vector<Table> tables = {scores, endings, survival};
  if (!report.comparisons().empty()) tables.push_back(ComparisonTable(report.comparisons()));
  return tables;
}

std::string AsText(const v1::Report& report) {
  std::string text = Headline(report) + "\n\n";
  for (const Table& table : ReportTables(report)) text += AsText(table) + "\n";
  return text;
}

std::string AsText(const v1::Comparisons& comparisons) {
  return AsText(ComparisonTable(comparisons.comparisons())) + "\n" +
         (comparisons.note().empty() ? "" : comparisons.note() + "\n");
}

}  // namespace xworld
