#include "eval/stats/intervals.h"

#include <algorithm>
#include <cmath>

namespace xworld {
namespace {

constexpr double kTail = 0.025;

v1::Interval Between(double low, double high) {
  v1::Interval interval;
  interval.set_low(low);
  interval.set_high(high);
  return interval;
}

// The mean without `dropped` values at each end. Its interval spans both the percentile
// bootstrap's, which skewed scores defeat, and the studentised one's, which a cluster of top scores
// defeats.
class TrimmedMean {
 public:
  TrimmedMean(std::span<const double> sorted, size_t dropped)
      : sorted_(sorted), dropped_(dropped), whole_(MomentsOf(sorted)) {}

  void Add(std::span<const double> resample) {
    const auto [mean, spread] = MomentsOf(resample);
    means_.push_back(mean);
    const double error = whole_.mean - mean;
    const double scaled = error == 0 || whole_.spread == 0 ? 0 : error * whole_.spread / spread;
    studentised_.push_back(std::clamp(whole_.mean + scaled, sorted_.front(), sorted_.back()));
  }

  v1::Interval Bounds() {
    const v1::Interval plain = CentralInterval(means_);
    const v1::Interval studentised = CentralInterval(studentised_);
    return Between(std::min(plain.low(), studentised.low()),
                   std::max(plain.high(), studentised.high()));
  }

 private:
  struct Moments {
    double mean;
    double spread;  // A dropped value counts as the nearest that is kept.
  };

  Moments MomentsOf(std::span<const double> sorted) const {
    const std::span kept = sorted.subspan(dropped_, sorted.size() - 2 * dropped_);
    const double mean = Mean(kept);
    double sum = 0;
    double squares = 0;
    for (const double value : sorted) {
      const double offset = std::clamp(value, kept.front(), kept.back()) - mean;
      sum += offset;
      squares += offset * offset;
    }
    return {mean,
            std::sqrt(std::max(squares - sum * sum / static_cast<double>(sorted.size()), 0.0))};
  }

  std::span<const double> sorted_;
  size_t dropped_;
  Moments whole_;
  std::vector<double> means_;
  std::vector<double> studentised_;
};

// Gives the highest k for which fewer than k of n draws succeed with a chance of at most kTail.
int SafeRank(int n, double chance) {
  // The weights are relative to the likeliest count, so that nothing that matters underflows.
  std::vector<double> weights(n + 1);
  const int mode = std::min(static_cast<int>((n + 1) * chance), n);
  const double odds = chance / (1 - chance);
  weights[mode] = 1;
  for (int k = mode; k < n; ++k) weights[k + 1] = weights[k] * odds * (n - k) / (k + 1);
  for (int k = mode; k > 0; --k) weights[k - 1] = weights[k] / odds * k / (n - k + 1);
  double room = kTail * Mean(weights) * (n + 1);
  int rank = 0;
  while ((room -= weights[rank]) >= 0) ++rank;
  return rank;
}

}  // namespace

v1::Interval CentralInterval(std::vector<double>& values) {
  // The two quantiles read only the ends, so the rest need not be in order.
  const ptrdiff_t count = std::ssize(values);
  const auto end = std::min(static_cast<ptrdiff_t>(kTail * static_cast<double>(count)) + 3, count);
  std::partial_sort(values.begin(), values.begin() + end, values.end());
  std::partial_sort(values.rbegin(), values.rbegin() + std::min(end, count - end),
                    values.rend() - end, std::greater());
  return Between(Quantile(values, kTail), Quantile(values, 1 - kTail));
}

void Include(double value, v1::Interval& interval) {
  interval = Between(std::min(interval.low(), value), std::max(interval.high(), value));
}

v1::Interval Widened(const v1::Interval& percentiles, double figure, double units, double low,
                     double high) {
  v1::Interval interval = Between(figure, figure);
  for (const double end : {percentiles.low(), percentiles.high()}) {
    Include(std::clamp(figure + (end - figure) * (1 + 3 / units), low, high), interval);
  }
  return interval;
}

std::vector<Interval> MeanIntervals(std::span<const double> sorted, bool also_iqm,
                                    std::optional<Extremes> extremes) {
  if (sorted.size() < kFewestForMeans) return {std::nullopt, std::nullopt};
  std::vector<TrimmedMean> means = {TrimmedMean(sorted, 0)};
  if (also_iqm) means.emplace_back(sorted, sorted.size() / 4);
  Resample(sorted, [&](std::span<const double> resample) {
    for (TrimmedMean& mean : means) mean.Add(resample);
  });
  std::vector<Interval> intervals;
  intervals.reserve(means.size());
  for (TrimmedMean& mean : means) {
    v1::Interval bounds = mean.Bounds();
    // The interquartile mean drops at least as many values as could be unseen.
    if (extremes && intervals.empty()) {
      const double share = kUnseenOutcomes / static_cast<double>(sorted.size() + kUnseenOutcomes);
      Include(std::lerp(Mean(sorted), extremes->low, share), bounds);
      Include(std::lerp(Mean(sorted), extremes->high, share), bounds);
    }
    intervals.emplace_back(bounds);
  }
  return intervals;
}

// The number of values below the true quantile is binomial, whatever their distribution.
Interval QuantileInterval(std::span<const double> sorted, double share) {
  const int n = static_cast<int>(sorted.size());
  const int from_below = SafeRank(n, share);
  const int from_above = SafeRank(n, 1 - share);
  if (from_above == 0) return std::nullopt;
  return Between(from_below == 0 ? 0 : sorted[from_below - 1], sorted[n - from_above]);
}

// This is Wilson's interval, with the correction for continuity.
v1::Interval ShareInterval(double share, int count) {
  constexpr double kZ = 1.959964;
  const double n = count;
  const auto bound = [&](double side) {
    const double p = std::clamp(share + side / (2 * n), 0.0, 1.0);
    const double reach = kZ * std::sqrt(p * (1 - p) / n + kZ * kZ / (4 * n * n));
    return p == 0 || p == 1 ? p : (p + kZ * kZ / (2 * n) + side * reach) / (1 + kZ * kZ / n);
  };
  return Between(bound(-1), bound(1));
}

v1::Interval PercentileInterval(std::span<const double> sorted, Statistic statistic) {
  std::vector<double> estimates;
  Resample(sorted,
           [&](std::span<const double> resample) { estimates.push_back(statistic(resample)); });
  return CentralInterval(estimates);
}

}  // namespace xworld
