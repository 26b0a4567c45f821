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
  const v1::Interval rating = rated.ratings[1].interval.value_or(v1::Interval());
  EXPECT_GT(rating.high() - rating.low(), 200);
  EXPECT_GT(rated.shares[0][1].interval.value_or(v1::Interval()).high(), 0.01);
}

// Both races of a round go the same way, so intervals over single races would be too narrow.
TEST(RatingsTest, IntervalsCoverTheTruthOrAreNotGiven) {
  constexpr int kTrials = 300;
  for (const int seeds : {2, 3, 5, 10, 30}) {
    for (const int percent : {50, 65, 75, 85, 90, 95, 98}) {
      int ratings = 0;
      int shares = 0;
      for (int trial = 0; trial < kTrials; ++trial) {
        std::vector<std::vector<Win>> rounds;
        for (int round = 0; round < seeds; ++round) {
          const int winner = int{
              std::cmp_greater_equal(RandomBits(trial, Purpose::kDriver, round) % 100, percent)};
          rounds.push_back({{winner, 1 - winner, 2}});
        }
        const Ratings rated = Rate(2, rounds);
        const auto misses = [](const Interval& interval, double truth) {
          return int{interval && (truth < interval->low() || truth > interval->high())};
        };
        ASSERT_EQ(rated.ratings[0].interval.has_value(), seeds >= kFewestRounds);
        if (seeds < kFewestRounds) break;
        ratings += misses(rated.ratings[0].interval, 200 * std::log10(percent / (100.0 - percent)));
        shares += misses(rated.shares[0][1].interval, percent / 100.0);
      }
      std::cout << seeds << " seeds, " << percent << "%: " << ratings << " and " << shares
                << " missed\n";
      EXPECT_LE(std::max(ratings, shares), kTrials / 10);
    }
  }
}

}  // namespace
}  // namespace xworld
