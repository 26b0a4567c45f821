// What played episodes say of an agent, and of two agents.

#ifndef XWORLD_EVAL_SUMMARY_H_
#define XWORLD_EVAL_SUMMARY_H_

#include <span>

#include "absl/status/statusor.h"
#include "eval/report.pb.h"

namespace xworld {

// There must be at least one episode. The summary holds their records.
v1::AgentSummary Summarise(std::span<const v1::EpisodeRecord> episodes);

// Refuses agents whose records are not of the same seeds.
absl::StatusOr<v1::Comparison> Compare(const v1::AgentSummary& agent,
                                       const v1::AgentSummary& baseline);

// Each agent of `run` against each of `baseline`. Refuses runs whose seeds or config differ.
absl::StatusOr<v1::Comparisons> Compare(const v1::Report& run, const v1::Report& baseline);

}  // namespace xworld

#endif  // XWORLD_EVAL_SUMMARY_H_
