// Games move between blocks when only some of them play. Nobody may be able to tell.

#include "env/batch/game_blocks.h"

#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

#include "base/status_testing.h"
#include "env/batch/engine.h"
#include "env/observation/observation.h"
#include "env/observation/reference.h"
#include "env/rules/events.h"
#include "env/rules/hash.h"
#include "env/rules/random.h"
#include "env/rules/reference.h"
#include "env/simd/swap_games.h"
#include "gtest/gtest.h"

namespace xworld {
namespace {

// Enough for two threads to move games at once, and for a last block that is not full.
constexpr int kGames = 2100;

std::vector<int32_t> Draw(std::mt19937& dice, int count) {
  std::vector<int32_t> slots(kGames);
  std::iota(slots.begin(), slots.end(), 0);
  std::ranges::shuffle(slots, dice);
  slots.resize(count);
  return slots;
}

TEST(GameBlocksTest, ScatteredGamesAreGatheredIntoFewVectors) {
  std::mt19937 dice(0);  // NOLINT(bugprone-random-generator-seed): tests repeat.
  ThreadPool pool(1);
  GameBlocks blocks(kGames, 1);
  const auto lanes_played = [&] {
    const std::vector<int32_t> slots = Draw(dice, 321);
    EXPECT_THAT(blocks.Choose(slots), IsOk());
    blocks.Gather(pool);
    int count = 0;
    blocks.ForEachSelection(pool, [&](const BlockSelection& selection) {
      for (int at = 0, width = PartLanes(); at < kBlockGames; at += width) {
        if ((selection.chosen >> at) % (1U << width) != 0) count += width;
      }
    });
    return count;
  };
  EXPECT_GT(lanes_played(), 3 * 300);  // This one follows a step of all games.
  EXPECT_LT(lanes_played(), 450);
}

TEST(GameBlocksTest, AnySubsetsPlayAsEachGameWouldAlone) {
  std::mt19937 dice(0);  // NOLINT(bugprone-random-generator-seed): tests repeat.
  ThreadPool pool(2);
  EngineOptions options = {.num_envs = kGames};
  options.config.set_max_frames(30);
  const std::unique_ptr<Engine> engine = *Engine::Create(options, pool);
  Timestep results(engine->spec());
  std::vector<Game> games;
  games.reserve(kGames);
  for (int slot = 0; slot < kGames; ++slot) games.push_back(engine->game(slot));

  // A count below 0 keeps that many of the last step's games.
  std::vector<int32_t> slots;
  for (int count : {kGames / 2, 1, kGames - 1, -1500, kGames, 40, -39, kGames / 2, kGames, 1500,
                    -900, kGames / 2, -700, kGames, kGames - 9, -1500, 1500, kGames}) {
    if (count > 0) slots = Draw(dice, count);
    slots.resize(count = std::abs(count));
    if (count == kGames) std::ranges::sort(slots);
    std::vector<int32_t> actions(count);
    for (int32_t& action : actions) action = static_cast<int32_t>(dice() % kDiscreteActions);
    ASSERT_THAT(engine->Step(count == kGames ? kAllGames : Games(slots), AsBytes(actions), results,
                             nullptr),
                IsOk());
    for (int row = 0; row < count; ++row) {
      Game& game = games[slots[row]];
      if (game.Ended()) {
        StartGame(game, Settings(game.settings), NextSeed(game.seed));
      } else {
        for (int frame = 0; frame < 4 && !game.Ended(); ++frame) {
          reference::PlayFrame(game, {DiscreteControls(actions[row])});
        }
      }
      float expected[obs::kSize];
      reference::Observe(game, kPlayer, expected);
      ASSERT_TRUE(std::equal(expected, expected + obs::kSize,
                             results.state() + ptrdiff_t{row} * obs::kSize));
      ASSERT_EQ(results.episode_seed()[row], game.seed);
      ASSERT_EQ(results.truncated()[row], game.players[kPlayer].ending == Ending::kTimeLimit);
    }
    for (int slot = 0; slot < kGames; ++slot) {
      ASSERT_EQ(HashGame(engine->game(slot)), HashGame(games[slot])) << slot << " of " << count;
    }
  }
}

}  // namespace
}  // namespace xworld
