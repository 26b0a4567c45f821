// Statistics of a sample.

#ifndef XWORLD_EVAL_STATS_STATISTICS_H_
#define XWORLD_EVAL_STATS_STATISTICS_H_

#include <span>

#include "absl/functional/function_ref.h"

namespace xworld {

// A statistic takes at least one value, in rising order.
using Statistic = double (*)(std::span<const double>);

double Mean(std::span<const double> values);
double InterquartileMean(std::span<const double> sorted);
double Quantile(std::span<const double> sorted, double share);

// Gives the share of the differences that lie above 0, with a tie as half.
double ShareWon(std::span<const double> sorted);

inline constexpr int kResamples = 2000;

// Shows kResamples resamples of the values, each in rising order. They are seeded. `show`
// must not resample too.
void Resample(std::span<const double> sorted,
              absl::FunctionRef<void(std::span<const double>)> show);

}  // namespace xworld

#endif  // XWORLD_EVAL_STATS_STATISTICS_H_
