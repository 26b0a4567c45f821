#include "eval/stats/summary.h"

#include "gtest/gtest.h"

namespace xworld {
namespace {

TEST(SummaryTest, Statistics) {
  v1::AgentSummary summary;
  for (const double score : {100, 1, 8, 2, 4, 16}) {
    v1::EpisodeRecord& record = *summary.add_records();
    record.set_score(score);
    record.set_ending(score > 5 ? v1::HOLE : v1::RIVAL);
  }
  Summarise(summary);
  EXPECT_DOUBLE_EQ(summary.score().mean(), 131.0 / 6);
  EXPECT_EQ(summary.score().iqm(), 7.5);
  EXPECT_EQ(summary.score().median(), 6);
  EXPECT_EQ(summary.score().min(), 1);
  EXPECT_EQ(summary.score().max(), 100);
  EXPECT_EQ(summary.endings().hole(), 3);
  EXPECT_EQ(summary.endings().rival(), 3);
}

}  // namespace
}  // namespace xworld
