// 95% intervals for the statistics of a sorted sample (docs/evaluation.md). There is none where the
// values are too few for it to hold.

#ifndef XWORLD_EVAL_STATS_INTERVALS_H_
#define XWORLD_EVAL_STATS_INTERVALS_H_

#include <optional>
#include <span>
#include <vector>

#include "eval/report.pb.h"
#include "eval/stats/statistics.h"

namespace xworld {

using Interval = std::optional<v1::Interval>;

// The middle 95% of `values`, which it sorts.
v1::Interval Middle(std::vector<double>& values);

// For the mean and, with `also_iqm`, the interquartile mean.
std::vector<Interval> MeanIntervals(std::span<const double> sorted, bool also_iqm);

// The values must be scores, which are never below 0.
Interval QuantileInterval(std::span<const double> sorted, double share);

v1::Interval ShareInterval(double share, int count);

// The plain percentile bootstrap, which is too narrow for small samples. Reports whose
// `interval_method` is 0 have these.
v1::Interval PercentileInterval(std::span<const double> sorted, Statistic statistic);

}  // namespace xworld

#endif  // XWORLD_EVAL_STATS_INTERVALS_H_
