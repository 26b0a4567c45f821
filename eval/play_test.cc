#include "eval/play.h"

#include <string>
#include <vector>

#include "agents/registry.h"
#include "env/engine.h"
#include "env/random.h"
#include "eval/plan.h"
#include "eval/summary.h"
#include "gtest/gtest.h"

namespace xworld {
namespace {

std::vector<v1::EpisodeRecord> Play(const std::string& agent, int episodes, int games,
                                    const Config& config = {}) {
  ThreadPool pool(2);
  const auto engine =
      *Engine::Create({.config = config, .num_envs = games, .autoreset = v1::DISABLED}, pool);
  return PlayEpisodes(*engine, **MakeAgent(agent, engine->spec(), pool),
                      EvaluationSeeds(0, episodes))
      ->episodes;
}

double MeanScore(const std::string& agent, int episodes) {
  return Summarise(Play(agent, episodes, episodes)).score().mean();
}

TEST(PlayTest, DriversScoreAsTheRulesPredict) {
  EXPECT_NEAR(MeanScore("random", 2000), 330, 0.15 * 330);
  EXPECT_NEAR(MeanScore("throttle", 2000), 1300, 0.15 * 1300);
  EXPECT_GT(MeanScore("scripted", 128), 25'000);
}

TEST(PlayTest, RecordsDoNotDependOnTheBatchSizeOrTheActionSpace) {
  Config continuous;
  continuous.set_action(Config::CONTINUOUS);
  const auto expected = Play("random", 50, 1);
  for (const auto& actual :
       {Play("random", 50, 7), Play("random", 50, 64), Play("random", 50, 9, continuous)}) {
    for (int i = 0; i < 50; ++i) {
      EXPECT_EQ(actual[i].episode_seed(), EvaluationSeed(0, i));
      EXPECT_NE(actual[i].ending(), v1::RUNNING);
      EXPECT_EQ(actual[i].SerializeAsString(), expected[i].SerializeAsString());
    }
  }
}

TEST(SummaryTest, Statistics) {
  std::vector<v1::EpisodeRecord> episodes;
  for (const double score : {100, 1, 8, 2, 4, 16}) {
    episodes.emplace_back().set_score(score);
    episodes.back().set_ending(score > 5 ? v1::HOLE : v1::RIVAL);
  }
  const v1::AgentSummary summary = Summarise(episodes);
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
