// What played episodes say of each agent.

#ifndef XWORLD_EVAL_STATS_SUMMARY_H_
#define XWORLD_EVAL_STATS_SUMMARY_H_

#include <vector>

#include "absl/status/statusor.h"
#include "eval/run/checks.h"

namespace xworld {

// A report says by this number how its intervals were made.
inline constexpr int kIntervalMethod = 2;

std::vector<double> SortedScores(const Records& records);

// Works out all the statistics from the summary's records, of which it must have at least one.
void Summarise(v1::AgentSummary& summary);

// Makes the report on `plan` from the records of each of its agents, which CheckRecords() accepts.
absl::StatusOr<v1::Report> MakeReport(const v1::Plan& plan, std::vector<Records> records);

// Gives a report from MakeReport() the intervals of an earlier method, to check a stored one by.
void UseEarlierIntervals(int method, v1::Report& report);

}  // namespace xworld

#endif  // XWORLD_EVAL_STATS_SUMMARY_H_
