#include "eval/stats/statistics.h"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "base/cancel_scope.h"
#include "env/rules/random.h"

namespace xworld {
namespace {

void Draw(std::span<const double> sorted, absl::FunctionRef<void(std::span<const double>)> show) {
  const size_t n = sorted.size();
  uint64_t draws = 0;
  std::vector<uint32_t> picks;
  // A value is seldom picked more often. Always writing this many spares a branch that is random.
  constexpr uint32_t kUsualPicks = 4;
  std::vector<double> resample(n + kUsualPicks);
  for (int round = 0; round < kResamples; ++round) {
    CancelScope::Check();
    // Counting how often each value is picked gives a resample that is already in order.
    picks.assign(n, 0);
    for (size_t i = 0; i < n; ++i) ++picks[(Mix(++draws * kGoldenGamma) >> 32) * n >> 32];
    auto out = resample.begin();
    for (size_t i = 0; i < n; out += picks[i++]) {
      std::fill_n(out, kUsualPicks, sorted[i]);
      if (picks[i] > kUsualPicks) std::fill_n(out, picks[i], sorted[i]);
    }
    show(std::span(resample).first(n));
  }
}

}  // namespace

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
  constexpr size_t kLargestKept = 64;
  const size_t n = sorted.size();
  if (n > kLargestKept) return Draw(sorted, show);
  // The places that are picked follow from the size alone, and many small samples have one size.
  thread_local std::vector<uint8_t> kept;
  std::vector<double> resample(n);
  if (kept.size() != n * kResamples) {
    std::vector<uint8_t> places;
    std::iota(resample.begin(), resample.end(), 0);
    Draw(resample, [&](auto picked) { places.insert(places.end(), picked.begin(), picked.end()); });
    kept = std::move(places);
  }
  for (auto place = kept.begin(); place != kept.end();) {
    CancelScope::Check();
    for (double& value : resample) value = sorted[*place++];
    show(resample);
  }
}

}  // namespace xworld
