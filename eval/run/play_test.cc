#include "eval/run/play.h"

#include <string>
#include <vector>

#include "absl/log/check.h"
#include "agents/registry.h"
#include "env/batch/engine.h"
#include "env/rules/random.h"
#include "gtest/gtest.h"

namespace xworld {
namespace {

std::vector<v1::EpisodeRecord> Play(const std::string& agent, int episodes, int games,
                                    const Config& config = {}) {
  ThreadPool pool(2);
  const auto engine =
      *Engine::Create({.config = config, .num_envs = games, .autoreset = v1::DISABLED}, pool);
  std::vector<uint64_t> seeds(episodes);
  for (int i = 0; i < episodes; ++i) seeds[i] = EvaluationSeed(0, i);
  const auto driver = *MakeBuiltInAgent(agent, engine->spec(), pool);
  SeedList list(*engine, engine->spec(), seeds);
  while (!list.Done()) CHECK_OK(list.Step(*driver));
  std::vector<v1::EpisodeRecord> records(episodes);
  for (const v1::Episode& episode : list.news().ended) records[episode.index()] = episode.record();
  return records;
}

double MeanScore(const std::string& agent, int episodes) {
  double sum = 0;
  for (const v1::EpisodeRecord& record : Play(agent, episodes, episodes)) sum += record.score();
  return sum / episodes;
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

}  // namespace
}  // namespace xworld
