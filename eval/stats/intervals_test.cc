// Each interval's coverage, by simulation. The populations are shaped like real agents' scores.

#include "eval/stats/intervals.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "env/rules/random.h"
#include "gtest/gtest.h"

namespace xworld {
namespace {

// Each gives the score at a share of its population.
using Population = double (*)(double);
constexpr std::array<Population, 3> kPopulations = {
    [](double at) { return 500 - 750 * std::log(1 - at); },                    // Crashes early.
    [](double at) { return at < 0.6 ? 110'000 * at : 70'000 + 5000 * at; },    // Often finishes.
    [](double at) { return at < 0.25 ? 280'000 * at : 73'000 + 2000 * at; }};  // Mostly does.

std::vector<double> Whole(Population population) {
  std::vector<double> scores(100'000);
  for (int i = 0; i < std::ssize(scores); ++i) scores[i] = population((i + 0.5) / 100'000);
  return scores;
}

// Among the trials that give an interval; 1 if none does.
double Coverage(Population population, int episodes, int trials, double truth,
                absl::FunctionRef<Interval(std::span<const double>)> interval_of) {
  uint64_t draws = episodes * uint64_t{1'000'000'000};
  int missed = 0;
  std::vector<double> scores(episodes);
  for (int trial = 0; trial < trials; ++trial) {
    for (double& score : scores) {
      score = population(static_cast<double>(Mix(++draws * kGoldenGamma) >> 11) * 0x1p-53);
    }
    std::ranges::sort(scores);
    const Interval interval = interval_of(scores);
    missed += int{interval && (truth < interval->low() || truth > interval->high())};
  }
  return 1 - static_cast<double>(missed) / trials;
}

// The bounds leave two and a half standard errors of the simulation.

TEST(IntervalsTest, TheMeansHoldFromTheFewestEpisodesThatHaveThem) {
  EXPECT_FALSE(MeanIntervals(std::vector<double>(15), true, {})[0]);
  for (const Population population : kPopulations) {
    const std::vector<double> all = Whole(population);
    for (const int episodes : {16, 40}) {
      for (const int iqm : {0, 1}) {
        const double coverage =
            Coverage(population, episodes, 500, iqm != 0 ? InterquartileMean(all) : Mean(all),
                     [iqm](auto scores) {
                       return MeanIntervals(scores, iqm != 0, Extremes{0, scores.back()})[iqm];
                     });
        EXPECT_GT(coverage, 0.925) << episodes << " episodes, statistic " << iqm;
        EXPECT_TRUE(coverage < 1 || (iqm == 0 && episodes == 16)) << episodes << " episodes";
      }
    }
  }
}

TEST(IntervalsTest, TheQuantilesHoldAtAnySize) {
  EXPECT_FALSE(QuantileInterval(std::vector<double>(5), 0.5));
  for (const double share : {0.5, 0.1, 0.01}) {
    for (const int episodes : {6, 16, 50, 128, 400}) {
      const double coverage =
          Coverage(kPopulations[1], episodes, 1000, kPopulations[1](share),
                   [share](auto scores) { return QuantileInterval(scores, share); });
      EXPECT_GT(coverage, 0.933) << share << " of " << episodes;
      EXPECT_TRUE(coverage < 1 || episodes < 50) << share << " of " << episodes;
    }
  }
}

TEST(IntervalsTest, AShareHoldsAtAnySize) {
  for (const double share : {0.02, 0.3, 0.5, 0.95}) {
    for (const int episodes : {3, 16, 100}) {
      const auto interval_of = [share](std::span<const double> draws) {
        const auto won = std::ranges::lower_bound(draws, share) - draws.begin();
        return ShareInterval(static_cast<double>(won) / static_cast<double>(draws.size()),
                             static_cast<int>(draws.size()));
      };
      EXPECT_GT(Coverage([](double at) { return at; }, episodes, 2000, share, interval_of), 0.938)
          << share << " of " << episodes;
    }
  }
}

}  // namespace
}  // namespace xworld
