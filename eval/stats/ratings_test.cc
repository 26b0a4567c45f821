#include "eval/stats/ratings.h"

#include <cmath>
#include <vector>

#include "env/rules/random.h"
#include "gtest/gtest.h"

namespace xworld {
namespace {

TEST(RatingsTest, OddsOfTenToOneAreWorth400) {
  const std::vector<std::vector<Win>> rounds(1000, {{0, 1, 10}, {1, 0, 1}, {1, 2, 10}, {2, 1, 1}});
  const Ratings rated = Rate(3, rounds);
  EXPECT_NEAR(rated.ratings[0].value, 400, 0.2);
  EXPECT_NEAR(rated.ratings[1].value, 0, 0.2);
  EXPECT_DOUBLE_EQ(rated.shares[0][1].value, 10.0 / 11);
  EXPECT_TRUE(std::isnan(rated.shares[0][2].value));
}

TEST(RatingsTest, AnUnbeatenAgentStaysFiniteAndUncertain) {
  const Ratings rated = Rate(2, std::vector<std::vector<Win>>(50, {{1, 0, 2}}));
  EXPECT_NEAR(rated.ratings[1].value, 200 * std::log10(100.5 / 0.5), 0.1);
  EXPECT_GT(rated.ratings[1].interval.high() - rated.ratings[1].interval.low(), 200);
  EXPECT_GT(rated.shares[0][1].interval.high(), 0.01);
}

// Both races of a round go the same way, so intervals over single races would be too narrow.
TEST(RatingsTest, IntervalsCoverTheTruth) {
  constexpr int kTrials = 200;
  int covered = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    std::vector<std::vector<Win>> rounds;
    for (int round = 0; round < 64; ++round) {
      const int winner = int{RandomBits(trial, Purpose::kDriver, round) % 4 == 0};
      rounds.push_back({{winner, 1 - winner, 2}});
    }
    const v1::Interval interval = Rate(2, rounds).ratings[0].interval;
    const double truth = 200 * std::log10(3.0);
    covered += int{interval.low() <= truth && truth <= interval.high()};
  }
  EXPECT_NEAR(covered, 0.95 * kTrials, 0.04 * kTrials);
}

}  // namespace
}  // namespace xworld
