#include "eval/report/cells.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "env/batch/terms.h"
#include "env/rules/constants.h"
#include "eval/run/sweep.h"
#include "eval/stats/intervals.h"

namespace xworld {

std::string Percent(double share) { return absl::StrFormat("%.1f%%", 100 * share); }

Format FormatOf(const Metric& metric) {
  if (metric.kind == Metric::Kind::kScore) return Grouped;
  if (metric.kind == Metric::Kind::kShare) return Percent;
  return [](double amount) { return absl::StrFormat("%.2f", amount); };
}

std::string WithInterval(double value, const v1::Interval& interval, Format format) {
  if (&interval == &v1::Interval::default_instance()) return format(value);  // There is none.
  return absl::StrFormat("%s [%s to %s]", format(value), format(interval.low()),
                         format(interval.high()));
}

Mark MarkOf(double x, double y, const v1::Interval& interval) {
  if (&interval == &v1::Interval::default_instance()) return {.x = x, .y = y};
  return {x, y, std::pair{interval.low(), interval.high()}};
}

std::string NoteOnIntervals(int episodes) {
  std::string note = "Brackets are 95% intervals over episodes, not over training runs.";
  if (std::cmp_greater_equal(episodes, kFewestForMeans)) return note;
  return absl::StrCat(note, " A mean needs ", kFewestForMeans, " episodes to have one.");
}

std::string Clock(int frame) {
  const int seconds = frame / kFramesPerSecond;
  return absl::StrFormat("%d:%02d.%02d", seconds / 60, seconds % 60,
                         frame % kFramesPerSecond * 100 / kFramesPerSecond);
}

std::string EndingName(v1::Ending ending) { return absl::AsciiStrToLower(v1::Ending_Name(ending)); }

std::string TotalsHeadings() {
  std::string headings;
  for (int i = 0; i < kTotalCount; ++i) absl::StrAppend(&headings, ",total_", TotalName(i));
  return headings;
}

std::string TotalsCells(const v1::Totals& totals) {
  std::string cells;
  for (int i = 0; i < kTotalCount; ++i) absl::StrAppendFormat(&cells, ",%.17g", TotalOf(totals, i));
  return cells;
}

Table PartsTable(std::string_view title, std::span<const v1::Report> reports,
                 absl::FunctionRef<std::string(const v1::AgentSummary&)> cell) {
  Table table = {{std::string(title)}};
  for (const v1::AgentSummary& agent : reports[0].agents()) table[0].push_back(Label(agent));
  for (const v1::Report& report : reports) {
    table.push_back({report.has_scenario() ? report.scenario().name() : PointName(report.point())});
    for (const v1::AgentSummary& agent : report.agents()) table.back().push_back(cell(agent));
  }
  return table;
}

std::string Headline(const v1::Report& report) {
  return absl::StrFormat(
      "%s episodes each of %s, seed %d%s", Grouped(report.agents(0).episodes()), ConfigName(report),
      report.seed(),
      report.has_temperature() ? absl::StrCat(", temperature ", report.temperature()) : "");
}

}  // namespace xworld
