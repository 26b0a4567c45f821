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

void Resampler::Draw(std::span<const double> sorted, std::span<double> resample) {
  // Counting how often each value is picked gives a resample that is already in order.
  const size_t n = sorted.size();
  picks_.assign(n, 0);
  for (size_t i = 0; i < n; ++i) ++picks_[(Mix(++draws_ * kGoldenGamma) >> 32) * n >> 32];
  auto out = resample.begin();
  for (size_t i = 0; i < n; ++i) out = std::fill_n(out, picks_[i], sorted[i]);
}

void Resample(std::span<const double> sorted,
              absl::FunctionRef<void(std::span<const double>)> show) {
  Resampler resampler;
  std::vector<double> resample(sorted.size());
  for (int round = 0; round < kResamples; ++round) {
    CancelScope::Check();
    resampler.Draw(sorted, resample);
    show(resample);
  }
}

}  // namespace xworld
