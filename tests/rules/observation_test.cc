#include "env/observation/observation.h"

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <string>
#include <vector>

#include "env/observation/reference.h"
#include "env/rules/events.h"
#include "env/rules/reference.h"
#include "env/simd/rules_testing.h"

namespace xworld {
namespace {

class ObservationTest : public RulesTest {
 protected:
  // By name, in the game's own units.
  std::map<std::string, float> Observe(int version = 0) {
    const std::array values = Observation(kPlayer, version);
    std::map<std::string, float> named;
    for (const obs::Element& element : obs::Elements(version)) {
      named.emplace(element.name, values.at(named.size()) * element.unit);
    }
    EXPECT_EQ(named.size(), obs::Size(version));
    return named;
  }

  // Expects these values in a row of version 1, and 0 in its other lanes.
  void ExpectRow(const std::string& row, const std::map<int, float>& marked,
                 float tolerance = 1e-5f) {
    const auto seen = Observe(1);
    for (int lane = 0; lane < obs::kThreatLanes; ++lane) {
      EXPECT_NEAR(seen.at(row + std::to_string(lane)), marked.contains(lane) ? marked.at(lane) : 0,
                  tolerance)
          << row << lane;
    }
  }
};
INSTANTIATE_TEST_SUITE_P(, ObservationTest, testing::ValuesIn(AllKernels()),
                         testing::PrintToStringParamName());

TEST_P(ObservationTest, OwnCarAndWeather) {
  Start({.meteor_interval = 16, .min_meteor_interval = 8, .extra = true});
  Place(kPlayer, {-5, 1, 20}, {0.25f, -0.125f, 3});
  player.score = 12500;
  player.boost_cooldown = 152;
  cars.heading[kPlayer] = 0.5f;
  cars.yaw_rate[kPlayer] = 100;
  cars.wobble[kPlayer] = -0.25f;
  const std::map<std::string, float> expected = {{"x", -5},
                                                 {"y", 1},
                                                 {"slab_progress", 4},
                                                 {"vx", 0.25},
                                                 {"vy", -0.125},
                                                 {"vz", 3},
                                                 {"heading_sin", 0.4794},
                                                 {"heading_cos", 0.8776},
                                                 {"yaw_rate", 0.25},
                                                 {"wobble", -0.25},
                                                 {"grounded", 0},
                                                 {"boost_cooldown", 152},
                                                 {"rain", 1},
                                                 {"weather_distance", 7500},
                                                 {"meteor_interval", 14},
                                                 {"extra", 1}};
  for (const auto& [name, value] : Observe()) {
    EXPECT_NEAR(value, expected.contains(name) ? expected.at(name) : 0, 1e-3) << name;
  }
}

TEST_P(ObservationTest, SlabsFromTheOneUnderTheCar) {
  Place(kPlayer, {0, 0, -20});
  game.road.Damage(-2, 500);
  game.road.Damage(0, 1500);
  game.road.age[1] = 1;
  game.road.age[2] = 61;
  game.road.age[13] = 62;
  const auto seen = Observe();
  EXPECT_FLOAT_EQ(seen.at("slab0"), 0.125f);
  EXPECT_EQ(seen.at("slab1"), 0);
  EXPECT_FLOAT_EQ(seen.at("slab2"), 0.125f);
  EXPECT_FLOAT_EQ(seen.at("slab3"), 0.5f);
  EXPECT_FLOAT_EQ(seen.at("slab4"), 0.75f);
  EXPECT_EQ(seen.at("slab15"), 1);
}

TEST_P(ObservationTest, TheNearestBodiesThatMatter) {
  AddMeteor({1, 50, 300});
  AddMeteor({2, 2, -5});                   // Behind.
  AddMeteor({3, -4, 10});                  // Below the road.
  AddMeteor({20, 50, 20}, {0.1f, 0, 0});   // Drifting away.
  AddMeteor({21, 50, 30}, {-0.1f, 0, 0});  // Drifting in.
  AddMeteor({4, 50, 400});                 // Beyond the horizon.
  for (const float z : {200.0f, -30.0f, 100.0f, 10.0f}) AddRival({0, 0, z});
  const auto seen = Observe();
  EXPECT_EQ(seen.at("meteor0.x"), 21);
  EXPECT_EQ(seen.at("meteor1.x"), 1);
  EXPECT_EQ(seen.at("meteor2.z"), 0);
  EXPECT_EQ(seen.at("rival0.z"), 10);
  EXPECT_EQ(seen.at("rival1.z"), -30);
  EXPECT_EQ(seen.at("rival2.z"), 100);
}

TEST_P(ObservationTest, ThreatsMarkTheLanesThatABodyWillBlock) {
  Place(kPlayer, {2, 0, 0}, {0.3f, 0, 4});
  AddRival({5, 0, 32}, {0, 0, 2});  // Level in 16 frames; it blocks offsets 1 to 5.
  AddMeteor({2, 60, 64});           // Still high above by then.
  const auto seen = Observe();
  const std::map<int, float> blocked = {{8, 1 / 3.0f}, {9, 1}, {10, 1}, {11, 1 / 3.0f}};
  for (int lane = 0; lane < obs::kThreatLanes; ++lane) {
    EXPECT_NEAR(seen.at("threat" + std::to_string(lane)),
                blocked.contains(lane) ? blocked.at(lane) : 0, 1e-6)
        << lane;
  }
}

TEST_P(ObservationTest, ThePassIsWhereTheMeteorThenReallyIs) {
  for (const float height : {80.0f, 20.0f}) {  // Still falling, and after a bounce.
    Start({});
    Place(kPlayer, {-3, 0, 0}, {0, 0, 4});
    AddMeteor({5, height, 160}, {0.05f, -1, 0});
    const auto seen = Observe();
    EXPECT_FLOAT_EQ(seen.at("meteor0.imminence"), 16.0f / (16 + 40));
    Play(40, kFullThrottle);
    EXPECT_NEAR(seen.at("meteor0.pass_x"), meteors.position.x[0] + 3, 0.02);
    EXPECT_NEAR(seen.at("meteor0.pass_y"), meteors.position.y[0], 0.1);
  }
}

TEST_P(ObservationTest, Version1StartsWithTheSameCarAndSlabs) {
  Start({.rivals = 7, .meteor_interval = 4, .min_meteor_interval = 4, .shake = 1});
  Play(100, kFullThrottle);
  game.road.Damage(game.origin_slab + SlabAt(Position().z) + 3, 500);
  const std::array first = Observation(kPlayer, 0);
  EXPECT_TRUE(std::equal(&first[0], &first[obs::kThreatsStart], Observation(kPlayer, 1).begin()));
  EXPECT_EQ(obs::Size(1), 80);
}

TEST_P(ObservationTest, TheNearRowFollowsTheCarsCourse) {
  Place(kPlayer, {2, 0, 0}, {0.125f, 0, 4});
  AddRival({5, 0, 48}, {0, 0, 2});  // Level in 24 frames, by when the car has drifted into it.
  ExpectRow("threat", {{8, 0.8f / 3}, {9, 0.8f}, {10, 0.8f}, {11, 0.8f / 3}});
  ExpectRow("near", {{5, 1 / 6.0f}, {6, 5 / 6.0f}, {7, 1}, {8, 1}, {9, 5 / 6.0f}, {10, 1 / 6.0f}});
  ExpectRow("far", {});
}

TEST_P(ObservationTest, TheFarRowShowsEveryBodyUpTo100FramesAway) {
  Place(kPlayer, {0, 0, 0}, {0.125f, 0, 4});
  for (int i = 1; i <= 8; ++i) AddMeteor({0, 80, 10.0f * static_cast<float>(i)});  // Still high.
  AddRival({-12, 0, 128}, {0, 0, 2});     // Level in 64 frames.
  AddRival({12, 0, -64}, {0, 0, 5});      // The same, from behind.
  AddRival({0, 0, 202}, {0, 0, 2});       // In 101 frames.
  AddRival({0, 0, 40}, {0, 0, 5});        // It pulls away.
  AddRival({0, -3, 100}, {0, -0.3f, 2});  // It has fallen through the road.
  AddMeteor({0, 2, 336});                 // At rest, and level in 84 frames.
  ExpectRow("far", {{1, 1}, {2, 1}, {6, 0.4f}, {7, 0.8f}, {8, 0.8f}, {9, 0.4f}, {13, 1}, {14, 1}});
  ExpectRow("near", {});
}

TEST_P(ObservationTest, Version1PredictsWithTheGamesGravity) {
  for (const float gravity : {0.5f, 1.0f, 3.0f}) {
    for (const float height : {7.0f, 11.5f, 27.0f}) {
      Start({.physics = {.gravity = gravity}});
      Place(kPlayer, {-8, 0, 0}, {0, 0, 4});
      AddMeteor({-1, height, 160});
      const float seen = Observe(1).at("far11");
      Play(40, kFullThrottle);
      const float too_low = std::clamp(4.5f - meteors.position.y[0], 0.0f, 2.0f);
      EXPECT_NEAR(seen, too_low * 40 / (16 + 40), 0.1) << gravity << ", from " << height;
    }
  }
}

TEST_P(ObservationTest, AnotherPlayerAlongsideShowsAtItsFullWeight) {
  Start({.players = 2});
  Place(kPlayer, {0, 0, 0}, {0, 0, 4});
  Place(1, {3, 0, -3}, {0, 0, 4});
  AddRival({-3, 0, -3}, {0, 0, 4});  // A rival keeps its lane, so one that is passed is no threat.
  ExpectRow("threat", {{8, 2 / 3.0f}, {9, 2}, {10, 2}, {11, 2 / 3.0f}});
  Place(1, {3, 0, -4}, {0, 0, 4});
  ExpectRow("threat", {});
}

Game Mirrored(Game game) {
  Cars& cars = game.cars;
  for (float* values :
       {cars.position.x, cars.velocity.x, cars.heading, cars.yaw_rate, cars.wobble}) {
    for (int car = 0; car < kMaxCars; ++car) values[car] = -values[car];
  }
  for (float* values : {game.meteors.position.x, game.meteors.velocity.x}) {
    for (int m = 0; m < kMaxMeteors; ++m) values[m] = -values[m];
  }
  return game;
}

TEST_P(ObservationTest, AMirroredGameShowsEachValuesTwin) {
  for (int version = 0; version < obs::kVersions; ++version) {
    const std::vector<obs::Element> elements = obs::Elements(version);
    std::vector<bool> differed(elements.size());
    for (int seed = 0; seed < 8; ++seed) {
      Start({.rivals = 5, .meteor_interval = 4, .min_meteor_interval = 4, .shake = 1, .players = 3},
            seed);
      for (int step = 0; step < 60 && game.IsPresent(kPlayer) && !game.Ended(); ++step) {
        const float steer = -0.05f * cars.position.x[kPlayer] - 10 * cars.heading[kPlayer];
        PlayAll(8, {ContinuousControls(std::array{steer, 1.0f, 0.0f, 0.0f}.data()), kFullThrottle});
        const std::array seen = Observation(kPlayer, version);
        game = Mirrored(game);
        const std::array mirrored = Observation(kPlayer, version);
        game = Mirrored(game);
        for (size_t i = 0; i < elements.size(); ++i) {
          const float twin = seen[elements[i].twin];
          ASSERT_EQ(mirrored[i], elements[i].odd ? -twin : twin) << elements[i].name;
          if (mirrored[i] != seen[i]) differed[i] = true;
        }
      }
    }
    for (int i = 0; i < std::ssize(elements); ++i) {
      EXPECT_EQ(differed[i], elements[i].odd || elements[i].twin != i) << elements[i].name;
    }
  }
}

TEST(ShownTest, OnlyTheBodiesThatAnObservationNamesCanChangeIt) {
  const Settings storm = {
      .max_frames = 400, .rivals = 7, .meteor_interval = 6, .min_meteor_interval = 6};
  Game game;
  StartGame(game, storm, 3);
  int hidden = 0;
  while (!game.Ended()) {
    reference::PlayFrame(game, {kFullThrottle});
    for (int version = 0; version < obs::kVersions; ++version) {
      std::array<float, obs::kSize> seen = {};
      const reference::Shown shown = reference::Observe(game, kPlayer, seen.data(), version);
      Game bare = game;
      for (int m = 0; m < game.meteor_count; ++m) {
        if ((shown.meteors >> m & 1) != 0) continue;
        bare.meteors.position.y[m] = kSeaLevel;
        ++hidden;
      }
      bare.removed = game.Rivals() & ~shown.cars;
      std::array<float, obs::kSize> seen_bare = {};
      reference::Observe(bare, kPlayer, seen_bare.data(), version);
      ASSERT_EQ(seen_bare, seen) << game.frame;
      if (version == 0) ASSERT_LE(std::popcount(shown.meteors), obs::kMeteors);
    }
  }
  EXPECT_GT(hidden, 1000);
}

}  // namespace
}  // namespace xworld
