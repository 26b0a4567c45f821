#include "eval/stats/statistics.h"

#include <algorithm>
#include <cstdint>
#include <numeric>

#include "env/rules/random.h"

namespace xworld {

double Mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double InterquartileMean(std::span<const double> sorted) {
  const size_t dropped = sorted.size() / 4;
  return Mean(sorted.subspan(dropped, sorted.size() - 2 * dropped));
}

double Quantile(std::span<const double> sorted, double share) {
  const double position = share * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<size_t>(position);
  const size_t above = std::min(below + 1, sorted.size() - 1);
  return sorted[below] + (sorted[above] - sorted[below]) * (position - static_cast<double>(below));
}

std::vector<v1::Interval> Bootstrap(std::span<const double> sorted,
                                    const std::vector<Statistic>& statistics) {
  constexpr int kResamples = 2000;
  constexpr double kTail = 0.025;
  const size_t n = sorted.size();
  std::vector<std::vector<double>> estimates(statistics.size());
  std::vector<uint32_t> picks;
  std::vector<double> resample(n);
  uint64_t draws = 0;
  for (int round = 0; round < kResamples; ++round) {
    // Counting how often each value is picked gives a resample that is already in order.
    picks.assign(n, 0);
    for (size_t i = 0; i < n; ++i) ++picks[(Mix(++draws * kGoldenGamma) >> 32) * n >> 32];
    auto out = resample.begin();
    for (size_t i = 0; i < n; ++i) out = std::fill_n(out, picks[i], sorted[i]);
    for (size_t i = 0; i < statistics.size(); ++i) estimates[i].push_back(statistics[i](resample));
  }
  std::vector<v1::Interval> intervals(statistics.size());
  for (size_t i = 0; i < statistics.size(); ++i) {
    std::ranges::sort(estimates[i]);
    intervals[i].set_low(Quantile(estimates[i], kTail));
    intervals[i].set_high(Quantile(estimates[i], 1 - kTail));
  }
  return intervals;
}

}  // namespace xworld
