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

struct Estimate {
  double value;
  Interval interval;
};

// A mean of fewer episodes has no interval.
inline constexpr size_t kFewestForMeans = 16;

// Gives the middle 95% of `values`, which it reorders.
v1::Interval CentralInterval(std::vector<double>& values);

// No resampling knows of an outcome that it has not seen, such as the crash of an agent that seldom
// crashes. So an interval also spans the figure that this many more such outcomes would give. With
// more of them in the population than that, 95% of samples would have had one.
inline constexpr int kUnseenOutcomes = 3;

// Widens `interval` to hold `value`.
void Include(double value, v1::Interval& interval);

// Stretches the percentiles of resamples away from their `figure`. A sample of few independent
// `units` understates its own spread by about this much, as Student's t says. The ends stay from
// `low` to `high`.
v1::Interval Widened(const v1::Interval& percentiles, double figure, double units, double low,
                     double high);

// The lowest and the highest value that an unseen outcome is taken to have.
struct Extremes {
  double low;
  double high;
};

// Returns the mean's interval and, with `also_iqm`, the interquartile mean's. Reports whose
// `interval_method` is 1 have them without `extremes`.
std::vector<Interval> MeanIntervals(std::span<const double> sorted, bool also_iqm,
                                    std::optional<Extremes> extremes);

// The values must be scores, which are never below 0.
Interval QuantileInterval(std::span<const double> sorted, double share);

v1::Interval ShareInterval(double share, int count);

// This is the plain percentile bootstrap, which is too narrow for small samples. Reports whose
// `interval_method` is 0 have these.
v1::Interval PercentileInterval(std::span<const double> sorted, Statistic statistic);

}  // namespace xworld

#endif  // XWORLD_EVAL_STATS_INTERVALS_H_
