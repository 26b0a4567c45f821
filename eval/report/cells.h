// The figures and names in reports, as text for people.

#ifndef XWORLD_EVAL_REPORT_CELLS_H_
#define XWORLD_EVAL_REPORT_CELLS_H_

#include <span>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "base/table.h"
#include "eval/report.pb.h"
#include "eval/report/chart.h"
#include "eval/run/metrics.h"

namespace xworld {

std::string Percent(double share);

// Gives the function that writes a metric's means.
using Format = std::string (*)(double);
Format FormatOf(const Metric& metric);

// `interval` is a message's field, which may be absent.
std::string WithInterval(double value, const v1::Interval& interval, Format format = Grouped);

// Makes a point of a chart. `interval` is a message's field, which may be absent.
Mark MarkOf(double x, double y, const v1::Interval& interval);

// Says what the brackets are, and why the means of so few `episodes` have none.
std::string NoteOnIntervals(int episodes);

// Spells a frame as minutes, seconds and hundredths of simulated time.
std::string Clock(int frame);

// Spells an ending as the command line and the CSV write it.
std::string EndingName(v1::Ending ending);

// These are the last columns of a CSV, each with a comma before it.
std::string TotalsHeadings();
std::string TotalsCells(const v1::Totals& totals);

// Gives the agent's name, and says whether it sees more than a learner could.
std::string Label(const auto& agent) {
  return agent.name() + (agent.sees_true_state() ? " (sees the true state)" : "");
}

// Has a row for each point of a sweep or each scenario, and a column for each agent.
Table PartsTable(std::string_view title, std::span<const v1::Report> reports,
                 absl::FunctionRef<std::string(const v1::AgentSummary&)> cell);

std::string Headline(const v1::Report& report);

}  // namespace xworld

#endif  // XWORLD_EVAL_REPORT_CELLS_H_
