// What played episodes say of each agent.

#ifndef XWORLD_EVAL_STATS_SUMMARY_H_
#define XWORLD_EVAL_STATS_SUMMARY_H_

#include <span>

#include "absl/status/statusor.h"
#include "eval/report.pb.h"

namespace xworld {

// There must be at least one episode. The summary holds their records.
v1::AgentSummary Summarise(std::span<const v1::EpisodeRecord> episodes);

// The report on `plan`, given one performance for each of its agents.
absl::StatusOr<v1::Report> MakeReport(
    const v1::Plan& plan, const google::protobuf::RepeatedPtrField<v1::Performance>& performances);

// Gives a report from MakeReport() the intervals of `interval_method` 0, to check a stored one by.
void UsePercentileIntervals(v1::Report& report);

}  // namespace xworld

#endif  // XWORLD_EVAL_STATS_SUMMARY_H_
