// Two agents, or two runs, on the same seeds.

#ifndef XWORLD_EVAL_STATS_COMPARE_H_
#define XWORLD_EVAL_STATS_COMPARE_H_

#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "eval/report.pb.h"

namespace xworld {

// The agent's scores less the baseline's, in rising order, on the episodes that both have played.
std::vector<double> Leads(const v1::AgentSummary& agent, const v1::AgentSummary& baseline);

// Refuses agents whose records do not start with the same seeds.
absl::StatusOr<v1::Comparison> Compare(const v1::AgentSummary& agent,
                                       const v1::AgentSummary& baseline);

// Each agent of `run` against each of `baseline`. Refuses runs whose seeds or worlds differ.
absl::StatusOr<v1::Comparisons> Compare(const v1::Report& run, const v1::Report& baseline,
                                        std::string_view run_name, std::string_view baseline_name);

}  // namespace xworld

#endif  // XWORLD_EVAL_STATS_COMPARE_H_
