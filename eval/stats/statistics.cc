#include "eval/stats/statistics.h"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "base/cancel_scope.h"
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

double ShareWon(std::span<const double> sorted) {
  const auto ties = std::ranges::equal_range(sorted, 0.0);
  return (static_cast<double>(sorted.end() - ties.end()) + static_cast<double>(ties.size()) / 2) /
         static_cast<double>(sorted.size());
}

void Resample(std::span<const double> sorted,
              absl::FunctionRef<void(std::span<const double>)> show) {
  const size_t n = sorted.size();
  uint64_t draws = 0;
  std::vector<uint32_t> picks;
  std::vector<double> resample(n);
  for (int round = 0; round < kResamples; ++round) {
    CancelScope::Check();
    // Counting how often each value is picked gives a resample that is already in order.
    picks.assign(n, 0);
    for (size_t i = 0; i < n; ++i) ++picks[(Mix(++draws * kGoldenGamma) >> 32) * n >> 32];
    auto out = resample.begin();
    for (size_t i = 0; i < n; ++i) out = std::fill_n(out, picks[i], sorted[i]);
    show(resample);
  }
}

}  // namespace xworld
