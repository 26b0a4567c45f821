// What agents can be compared by.

#ifndef XWORLD_EVAL_RUN_METRICS_H_
#define XWORLD_EVAL_RUN_METRICS_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "eval/report.pb.h"

namespace xworld {

inline constexpr double kLargestTotal = 1e20;

struct Metric {
  // A score and a share have a perfect value, and an amount has none.
  enum class Kind : uint8_t { kScore, kShare, kAmount };
  enum class Better : int8_t { kLower = -1, kHigher = 1 };

  bool higher_is_better() const { return better == Better::kHigher; }

  // Refuses an agent of a run that has no totals, if this is one of those.
  absl::Status CheckHas(const v1::AgentSummary& agent) const;

  // Gives the mean of the agent's first records.
  double MeanOver(const v1::AgentSummary& agent, int episodes) const;

  std::string_view name;
  Kind kind;
  Better better;
  double (*of)(const v1::EpisodeRecord&);
  // The mean as a summary has it, which may have come without its records.
  double (*reported)(const v1::AgentSummary&);
  bool is_total = false;
};

// The score comes first.
std::span<const Metric> Metrics();

// Lists the metrics, for help texts and errors.
std::string MetricNames();

// It takes any letter case, and an empty name for the score.
absl::StatusOr<Metric> FindMetric(std::string_view name);

}  // namespace xworld

#endif  // XWORLD_EVAL_RUN_METRICS_H_
