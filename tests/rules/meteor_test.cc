#include <algorithm>
#include <cmath>
#include <vector>

#include "env/simd/rules_testing.h"

namespace xworld {
namespace {

constexpr Settings kWithMeteors = {.meteor_interval = 16, .min_meteor_interval = 8};

// The makers follow a meteor's centre down beside the road, and interpolate within the frame.
class FlightTest : public RulesTest {
 protected:
  // Lets the game spawn a meteor for a player at `speed`, and gives it a start speed downward.
  void Release(float speed, float descent) {
    Start({.meteor_interval = 10000, .min_meteor_interval = 10000});
    Place(kPlayer, {}, {0, 0, speed});
    Play(1, speed > 0 ? kFullThrottle : kCoast);
    meteors.position.x[0] = 20;
    meteors.velocity.Set(0, {0, -descent, 0});
  }

  double FramesUntilHeight(float height, Controls controls = kCoast) {
    for (int frames = 0;; ++frames) {
      const float before = meteors.position.y[0];
      Play(1, controls);
      const float after = meteors.position.y[0];
      if (after <= height) return frames + double{before - height} / (before - after);
    }
  }

  double DistanceAheadAtFullSpeed(float descent) {
    Release(4, descent);
    const double frames = FramesUntilHeight(0, kFullThrottle);
    return meteors.position.z[0] - Position().z + 4 * (std::ceil(frames) - frames);
  }
};
INSTANTIATE_TEST_SUITE_P(, FlightTest, testing::ValuesIn(AllKernels()),
                         testing::PrintToStringParamName());

TEST_P(FlightTest, ReleasedAtRestItPassesHeight11) {
  Release(0, 0);
  EXPECT_NEAR(FramesUntilHeight(11), 138.564, 2e-3);
}

TEST_P(FlightTest, TimeToComeDown) {
  for (const auto& [descent, frames] :
       {std::pair{0.0f, 146.287}, {0.5f, 104.596}, {1.0f, 77.200}}) {
    Release(0, descent);
    EXPECT_NEAR(FramesUntilHeight(0), frames, 2e-3);
  }
}

TEST_P(FlightTest, DistanceAheadOfASteadyPlayer) {
  EXPECT_NEAR(DistanceAheadAtFullSpeed(0), 192.9, 0.06);
  EXPECT_NEAR(DistanceAheadAtFullSpeed(0.5f), 359.6, 0.06);
  EXPECT_NEAR(DistanceAheadAtFullSpeed(1), 469.2, 0.06);
}

TEST_P(FlightTest, FastOnesComeDownBeyondTheWindow) {
  EXPECT_LT(DistanceAheadAtFullSpeed(0.593f), 384);
  EXPECT_GT(DistanceAheadAtFullSpeed(0.595f), 384);
}

TEST_P(FlightTest, SpawnWhileStoppedThenAveragingTwo) {
  Release(0, 0.5f);
  Place(kPlayer, {0, 100, 0}, {0, 0, 2});  // In the air the speed holds.
  const double frames = FramesUntilHeight(0);
  EXPECT_NEAR(meteors.position.z[0] - Position().z + 2 * (std::ceil(frames) - frames), 14.8, 0.02);
}

XW_RULES_SUITE(MeteorTest);

TEST_P(MeteorTest, SpawnsFillTheirRanges) {
  Start({.meteor_interval = 1, .min_meteor_interval = 1});
  std::vector<float> draws[4];
  for (int i = 0; i < 4000; ++i) {
    Play(1, kFullThrottle);
    const int newest = game.meteor_count - 1;
    ASSERT_EQ(meteors.position.y[newest], 107);
    ASSERT_NEAR(meteors.position.z[newest], Position().z + 138.5 * Velocity().z + 224, 1e-3);
    draws[0].push_back(meteors.position.x[newest] / 24);
    draws[1].push_back(meteors.velocity.x[newest] / 0.1f);
    draws[2].push_back(meteors.velocity.y[newest] * 2 + 1);
    draws[3].push_back(meteors.velocity.z[newest] / 0.5f);
  }
  for (std::vector<float>& values : draws) {
    std::ranges::sort(values);
    EXPECT_NEAR(values.front(), -0.995, 0.005);
    EXPECT_NEAR(values.back(), 0.995, 0.005);
    for (const int quarter : {1, 2, 3}) {
      EXPECT_NEAR(values[1000UL * quarter], quarter / 2.0 - 1, 0.06);
    }
  }
}

TEST_P(MeteorTest, TheFirstSpawnsOnFrame1AndTheWaitShrinksWithTheScore) {
  for (const auto& [score, wait] :
       {std::pair{0, 16}, {4999, 16}, {5000, 15}, {39999, 9}, {40000, 8}, {90000, 8}}) {
    Start(kWithMeteors);
    player.score = score;
    Play();
    EXPECT_EQ(game.meteor_count, 1);
    player.score = 0;  // The wait is already fixed.
    Play(wait - 1);
    EXPECT_EQ(game.meteor_count, 1) << score;
    Play();
    EXPECT_EQ(game.meteor_count, 2) << score;
  }
}

TEST_P(MeteorTest, TheFloorNeverRaisesTheIntervalAndZeroMeansNone) {
  Start({.meteor_interval = 6, .min_meteor_interval = 8});
  player.score = 30000;
  Play(13);
  EXPECT_EQ(game.meteors_spawned, 3);
  Start({.meteor_interval = 0, .min_meteor_interval = 8});
  Play(500);
  EXPECT_EQ(game.meteors_spawned, 0);
}

TEST_P(MeteorTest, TheNthMeteorsDrawsDoNotDependOnThePlayer) {
  const auto third = [this](uint64_t seed, double score, Controls controls) {
    Start(kWithMeteors, seed);
    player.score = score;
    while (game.meteor_count < 3) Play(1, controls);
    return std::vector{meteors.position.x[2], meteors.velocity.x[2], meteors.velocity.y[2],
                       meteors.velocity.z[2]};
  };
  EXPECT_EQ(third(5, 0, kCoast), third(5, 20000, kFullThrottle));
  EXPECT_NE(third(5, 0, kCoast), third(6, 0, kCoast));
}

TEST_P(MeteorTest, A49thReplacesTheRearmost) {
  Start(kWithMeteors);
  for (int m = 0; m < kMaxMeteors; ++m) {
    AddMeteor({static_cast<float>(m), 90, m == 20 ? 5.0f : 50.0f});
  }
  Play();
  EXPECT_EQ(game.meteor_count, 48);
  EXPECT_EQ(meteors.position.x[19], 19);
  EXPECT_EQ(meteors.position.x[20], 21);
  EXPECT_EQ(meteors.position.y[47], 107);
}

TEST_P(MeteorTest, RemovedInTheSeaOrBeyondTheHorizonBehind) {
  AddMeteor({20, -18.999f, 0});
  AddMeteor({21, -18.9f, 0});
  AddMeteor({22, 50, -384.1f});
  AddMeteor({23, 50, -384});
  AddMeteor({24, 50, 2000});
  Play();
  ASSERT_EQ(game.meteor_count, 3);
  EXPECT_EQ(meteors.position.x[0], 21);
  EXPECT_EQ(meteors.position.x[1], 23);
  EXPECT_EQ(meteors.position.x[2], 24);
}

TEST_P(MeteorTest, MeetingTheRoadDamagesBouncesAndSlows) {
  for (const bool extra : {false, true}) {
    Start({.extra = extra});
    AddMeteor({0, 2.5f, 70}, {0.1f, -0.99f, 0.5f});
    Play();
    EXPECT_FLOAT_EQ(Damage(4), extra ? 1500 : 500);
    EXPECT_EQ(Age(4), extra ? 1 : 0);
    EXPECT_EQ(meteors.position.y[0], 2);
    EXPECT_FLOAT_EQ(meteors.velocity.x[0], 0.099f);
    EXPECT_FLOAT_EQ(meteors.velocity.y[0], 0.2f);
    EXPECT_FLOAT_EQ(meteors.velocity.z[0], 0.495f);
  }
}

TEST_P(MeteorTest, ARestingMeteorWearsItsSlabDown) {
  AddMeteor({0, 2, 70}, {0, 0, 0.01f});
  Play(100);
  EXPECT_NEAR(Damage(4), 100 * 500 * 0.01 / 1.2, 1);
  EXPECT_NEAR(meteors.velocity.z[0], 0.01 * std::pow(0.99, 100), 1e-6);
}

TEST_P(MeteorTest, MissesBesideBeyondBelowAndThroughTheRoad) {
  MakeGap(4, 4);
  AddMeteor({16.1f, 2.5f, 40}, {0, -1, 0});
  AddMeteor({0, 2.5f, 385}, {0, -1, 0});
  AddMeteor({0, -0.1f, 100}, {0, -1, 0});
  AddMeteor({0, 2.5f, 70}, {0, -1, 0});
  Play();
  for (int m = 0; m < 4; ++m) EXPECT_FLOAT_EQ(meteors.velocity.y[m], -1.01f) << m;
  EXPECT_EQ(*std::ranges::max_element(game.road.damage), 0);
}

TEST_P(MeteorTest, MeteorsPassThroughEachOther) {
  AddMeteor({-5, 50, 0}, {1, 0, 0});
  AddMeteor({5, 50, 0}, {-1, 0, 0});
  Play(10);
  EXPECT_EQ(meteors.position.x[0], 5);
  EXPECT_EQ(meteors.position.x[1], -5);
}

XW_RULES_SUITE(RoadTest);

TEST_P(RoadTest, ASlabBreaksWhenDamageExceedsItsDurability) {
  for (const auto& [slab, durability] :
       {std::pair{4, 1000.0f}, {5, 1000}, {6, 3000}, {-3, 3000}, {-4, 1000}}) {
    for (const float excess : {0.0f, 0.5f}) {
      Start({});
      game.road.damage[Road::Cell(slab)] = durability - 500 + excess;
      AddMeteor({0, 2.5f, static_cast<float>(16 * slab)}, {0, -0.99f, 0});
      Play();
      EXPECT_EQ(Age(slab), excess > 0 ? 1 : 0) << slab;
    }
  }
}

TEST_P(RoadTest, ABrokenSlabCarriesAndTakesDamageFor60Frames) {
  Place(kPlayer, {0, 0, 20});
  game.road.damage[1] = 999;
  AddMeteor({10, 2, 20});
  Play();
  ASSERT_EQ(Age(1), 1);
  Play(60);
  EXPECT_TRUE(cars.grounded[kPlayer]);
  const float damage = Damage(1);
  EXPECT_GT(damage, 1240);
  Play();
  EXPECT_FALSE(cars.grounded[kPlayer]);
  EXPECT_LT(meteors.position.y[0], 2);
  EXPECT_EQ(Damage(1), damage);
}

TEST_P(RoadTest, CarsDoNoDamage) {
  Place(kPlayer, {0, 30, 0});
  Play(200);
  EXPECT_TRUE(cars.grounded[kPlayer]);
  EXPECT_EQ(Damage(0), 0);
}

TEST_P(RoadTest, TheWindowHoldsTheCentresWithin384) {
  for (const auto& [z, first] :
       {std::pair{0.0f, -24}, {8.0f, -24}, {8.01f, -23}, {-8.0f, -25}, {-7.99f, -24}}) {
    Place(kPlayer, {0, 0, z});
    Play();
    EXPECT_EQ(game.window_start, first) << z;
  }
}

TEST_P(RoadTest, ASlabThatLeavesTheWindowReturnsNew) {
  for (const float speed : {10.0f, -10.0f, 50.0f}) {
    Start({});
    MakeGap(-24, -23);
    MakeGap(22, 23);
    Place(kPlayer, {0, 50, 0}, {0, 0, speed});
    Play();
    cars.velocity.z[kPlayer] = -speed;
    Play();
    EXPECT_EQ(Age(-24) == 0, speed > 0);
    EXPECT_EQ(Age(-23) == 0, speed > 24);
    EXPECT_NE(Age(22), 0);
    EXPECT_EQ(Age(23) == 0, speed < 0);
  }
}

}  // namespace
}  // namespace xworld
