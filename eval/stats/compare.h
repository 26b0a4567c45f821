// Two agents, or two runs, on the same seeds.

#ifndef XWORLD_EVAL_STATS_COMPARE_H_
#define XWORLD_EVAL_STATS_COMPARE_H_

#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "eval/report.pb.h"
#include "eval/run/file_source.h"
#include "eval/run/metrics.h"

namespace xworld {

// Gives the agent's values less the baseline's, in rising order, on the episodes that both have
// played.
std::vector<double> Leads(const v1::AgentSummary& agent, const v1::AgentSummary& baseline,
                          const Metric& metric = Metrics()[0]);

// Refuses agents whose records do not start with the same seeds.
absl::StatusOr<v1::Comparison> Compare(const v1::AgentSummary& agent,
                                       const v1::AgentSummary& baseline,
                                       const Metric& metric = Metrics()[0]);

// Compares each agent of `run` with each of `baseline`. Refuses runs whose seeds, worlds or
// scenarios differ.
absl::StatusOr<v1::Comparisons> Compare(const v1::Report& run, const v1::Report& baseline,
                                        std::string_view run_name, std::string_view baseline_name,
                                        const Metric& metric);

// Compares the runs in two folders. Where they hold a suite, a sweep or scenarios, it pairs the
// parts.
absl::StatusOr<v1::Comparisons> CompareFolders(FileSource& files, const std::string& run,
                                               const std::string& baseline, const Metric& metric);

}  // namespace xworld

#endif  // XWORLD_EVAL_STATS_COMPARE_H_
