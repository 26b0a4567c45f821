// Statistics over training runs, as Agarwal and others propose them in "Deep Reinforcement Learning
// at the Edge of the Statistical Precipice" (2021).

#ifndef XWORLD_EVAL_STATS_AGGREGATE_H_
#define XWORLD_EVAL_STATS_AGGREGATE_H_

#include "absl/status/statusor.h"
#include "eval/report.pb.h"
#include "eval/run/file_source.h"
#include "eval/run/metrics.h"

namespace xworld {

// Full throttle and every boost score this on the empty default road.
inline constexpr double kPerfectScore = 77'700;

// An aggregate's values are the metric's means, divided by this.
inline double DivisorOf(const Metric& metric) {
  return metric.kind == Metric::Kind::kScore ? kPerfectScore : 1;
}

// A method with fewer training runs has no intervals.
inline constexpr int kFewestRuns = 5;

// The methods' folders are read from `files`.
absl::StatusOr<v1::Aggregate> Aggregate(
    const google::protobuf::RepeatedPtrField<v1::MethodRuns>& methods, FileSource& files,
    const Metric& metric = Metrics()[0]);

}  // namespace xworld

#endif  // XWORLD_EVAL_STATS_AGGREGATE_H_
