// What played episodes say of an agent, and of two agents.

#ifndef XWORLD_EVAL_SUMMARY_H_
#define XWORLD_EVAL_SUMMARY_H_

#include <span>
#include <string_view>

#include "absl/status/statusor.h"
#include "eval/report.pb.h"

namespace xworld {

inline constexpr int kWorstEpisodes = 3;  // That a summary lists.

// There must be at least one episode. The summary holds their records.
v1::AgentSummary Summarise(std::span<const v1::EpisodeRecord> episodes);

// The report on `plan`, given one performance for each of its agents.
absl::StatusOr<v1::Report> MakeReport(
    const v1::Plan& plan, const google::protobuf::RepeatedPtrField<v1::Performance>& performances,
    std::string_view simd_target);

// Refuses a report from outside that is newer than this release, or lacks its episodes.
absl::Status CheckReport(const v1::Report& report);

// Refuses agents whose records are not of the same seeds.
absl::StatusOr<v1::Comparison> Compare(const v1::AgentSummary& agent,
                                       const v1::AgentSummary& baseline);

// Each agent of `run` against each of `baseline`. Refuses runs whose seeds or config differ.
absl::StatusOr<v1::Comparisons> Compare(const v1::Report& run, const v1::Report& baseline);

}  // namespace xworld

#endif  // XWORLD_EVAL_SUMMARY_H_
