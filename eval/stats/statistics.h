// Statistics of a sample, and their bootstrap intervals.

#ifndef XWORLD_EVAL_STATS_STATISTICS_H_
#define XWORLD_EVAL_STATS_STATISTICS_H_

#include <span>
#include <vector>

#include "eval/report.pb.h"

namespace xworld {

// A statistic takes at least one value, in rising order.
using Statistic = double (*)(std::span<const double>);

double Mean(std::span<const double> values);
double InterquartileMean(std::span<const double> sorted);
double Quantile(std::span<const double> sorted, double share);

// One interval for each statistic, all from the same resamples.
std::vector<v1::Interval> Bootstrap(std::span<const double> sorted,
                                    const std::vector<Statistic>& statistics);

}  // namespace xworld

#endif  // XWORLD_EVAL_STATS_STATISTICS_H_
