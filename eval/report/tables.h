// Reports as tables, for a terminal or a page.

#ifndef XWORLD_EVAL_REPORT_TABLES_H_
#define XWORLD_EVAL_REPORT_TABLES_H_

#include <string>
#include <string_view>
#include <vector>

#include "base/table.h"
#include "eval/report.pb.h"

namespace xworld {

inline constexpr std::string_view kIntervalNote =
    "Brackets are 95% intervals over episodes, not over training runs.";

std::string Percent(double share);

// `interval` is a message's field, which may be absent.
std::string WithInterval(double value, const v1::Interval& interval,
                         std::string (*format)(double) = Grouped);

// Minutes, seconds and hundredths of simulated time.
std::string Clock(int frame);

// An enum value's name, as the command line and the CSV write it.
std::string EndingName(v1::Ending ending);

// The agent's name, and whether it sees more than a learner could.
std::string Label(const v1::AgentSummary& agent);

std::string Headline(const v1::Report& report);
std::vector<Table> ReportTables(const v1::Report& report);

// Each ends with an empty line.
std::string AsText(const v1::Report& report);
std::string AsText(const v1::Comparisons& comparisons);

}  // namespace xworld

#endif  // XWORLD_EVAL_REPORT_TABLES_H_
