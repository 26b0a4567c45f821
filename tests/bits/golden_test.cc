#include "tests/bits/golden.h"

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>

#include "absl/log/check.h"
#include "absl/strings/str_format.h"
#include "env/batch/engine.h"
#include "env/observation/observation.h"
#include "env/rules/hash.h"
#include "env/simd/rules_testing.h"
#include "gtest/gtest.h"

namespace xworld {
namespace {

using GoldenTest = testing::TestWithParam<Kernels>;
INSTANTIATE_TEST_SUITE_P(, GoldenTest, testing::ValuesIn(AllKernels()),
                         testing::PrintToStringParamName());

TEST_P(GoldenTest, OneHashForEveryThreadCountBatchSizeAndSlot) {
  struct Shape {
    int threads;
    int games;
    int first_slot;
  };
  // 901 games are enough for seven threads to take part. The slots wrap around a batch's end.
  for (const Shape shape : {Shape{1, 1, 0}, {1, 13, 5}, {2, 259, 55}, {7, 901, 890}}) {
    ThreadPool pool(shape.threads);
    const auto engine = *Engine::Create({.num_envs = shape.games, .kernels = GetParam()}, pool);
    EXPECT_EQ(PlayGoldenGames(*engine, shape.first_slot), kGoldenHash)
        << shape.games << " games on " << shape.threads << " threads";
  }
}

TEST_P(GoldenTest, OtherPhysicsHasAHashOfItsOwn) {
  ThreadPool pool(1);
  for (const int games : {5, 37}) {
    const auto engine = *Engine::Create({.num_envs = games, .kernels = GetParam()}, pool);
    EXPECT_EQ(PlayGoldenGames(*engine, 30, kPhysicsPresets), kPhysicsHash) << games;
  }
}

TEST_P(GoldenTest, ObservationVersion1HasHashesOfItsOwn) {
  ThreadPool pool(2);
  for (int i = 0; i < 3; ++i) {
    EngineOptions options = {.kernels = GetParam(), .all_players = i == 2};
    options.config.set_observation_version(1);
    if (options.all_players) options.config.set_players(8);
    for (const int games : {5, 37}) {
      options.num_envs = games;
      const auto engine = *Engine::Create(options, pool);
      EXPECT_EQ(
          i == 1 ? PlayGoldenGames(*engine, 30, kPhysicsPresets) : PlayGoldenGames(*engine, 30),
          kVersion1Hashes[i])
          << games << " games, play " << i;
    }
  }
}

TEST_P(GoldenTest, RacesHaveHashesOfTheirOwn) {
  ThreadPool pool(2);
  for (int i = 0; i < 3; ++i) {
    EngineOptions options = {.kernels = GetParam(), .all_players = true};
    options.config.set_players(std::array{2, 3, 8}[i]);
    for (const int games : {5, 37}) {
      options.num_envs = games;
      const auto engine = *Engine::Create(options, pool);
      EXPECT_EQ(
          i == 1 ? PlayGoldenGames(*engine, 30, kPhysicsPresets) : PlayGoldenGames(*engine, 30),
          kRaceHashes[i])
          << games << " games of " << options.config.players();
    }
  }
}

std::string Describe(const Game& game, const float* observation) {
  std::string text;
  const auto add_motion = [&](const char* kind, const auto& bodies, int i) {
    const Vec3 p = bodies.position.Get(i);
    const Vec3 v = bodies.velocity.Get(i);
    absl::StrAppendFormat(&text, "    %s %d at (%.3f, %.3f, %.3f) moving (%.4f, %.4f, %.4f)\n",
                          kind, i, p.x, p.y, game.OriginZ() + p.z, v.x, v.y, v.z);
  };
  for (int i = 0; i < game.CarCount(); ++i) add_motion("car", game.cars, i);
  for (int i = 0; i < game.meteor_count; ++i) add_motion("meteor", game.meteors, i);
  for (int slab = game.window_start; slab < game.window_start + kWindowSlabs; ++slab) {
    const int cell = Road::Cell(slab);
    if (game.road.damage[cell] == 0) continue;
    absl::StrAppendFormat(&text, "    slab %d damage %.2f age %d\n", slab, game.road.damage[cell],
                          game.road.age[cell]);
  }
  for (int i = 0; i < obs::kSize; ++i) {
    absl::StrAppendFormat(&text, "%s %7.4f%s", i % 8 == 0 ? "    observed" : "", observation[i],
                          i % 8 == 7 ? "\n" : "");
  }
  return text;
}

// One episode: a line for each step, and the whole world now and then and at each contact.
std::string Playthrough() {
  ThreadPool pool(1);
  const auto engine = *Engine::Create({}, pool);
  Timestep results(engine->spec());
  CHECK_OK(engine->Reset(kAllGames, std::array{uint64_t{2001}}, results));
  std::string text;
  for (Game game = engine->game(0); !game.Ended();) {
    const int contacts = game.players[kPlayer].contacts;
    const int32_t action = GoldenAction(results, 0);
    CHECK_OK(engine->Step(kAllGames, AsBytes(std::array{action}), results, nullptr));
    game = engine->game(0);
    absl::StrAppendFormat(
        &text,
        "frame %4d action %2d x %7.3f y %7.3f heading %7.4f score %8.3f contacts %d hash %016x\n",
        game.frame, action, game.cars.position.x[kPlayer], game.cars.position.y[kPlayer],
        game.cars.heading[kPlayer], game.players[kPlayer].score, game.players[kPlayer].contacts,
        HashGame(game));
    if (game.frame % 200 == 0 || game.players[kPlayer].contacts != contacts) {
      text += Describe(game, results.state());
    }
  }
  return text + "ending " + v1::Ending_Name(results.ending()[0]) + "\n";
}

TEST(PlaythroughTest, IsAsRecorded) {
  const std::string actual = Playthrough();
  const std::string copy =
      std::string(std::getenv("TEST_UNDECLARED_OUTPUTS_DIR")) + "/playthrough.txt";
  std::ofstream(copy) << actual;
  std::stringstream recorded;
  recorded << std::ifstream("tests/bits/playthrough.txt").rdbuf();
  // GoogleTest prints the difference of the two.
  EXPECT_EQ(recorded.str(), actual)
      << "the new one is in bazel-testlogs/tests/golden_test/test.outputs";
}

}  // namespace
}  // namespace xworld
