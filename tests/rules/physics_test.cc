#include <algorithm>
#include <set>

#include "env/simd/rules_testing.h"

namespace xworld {
namespace {

XW_RULES_SUITE(PhysicsTest);

TEST_P(PhysicsTest, GravityActsOnCarsAndMeteors) {
  Start({.physics = {.gravity = 3}});
  Place(kPlayer, {0, 100, 0});
  AddMeteor({0, 100, 50});
  Play(10);
  EXPECT_NEAR(Position().y, 100 - 0.03 * 50, 1e-4);
  EXPECT_NEAR(meteors.position.y[0], 100 - 0.03 * 50, 1e-4);
}

TEST_P(PhysicsTest, AMeteorsFallTakesAsLongAtAnyGravity) {
  std::set<int> frames;
  for (const float gravity : {0.25f, 1.0f, 3.0f}) {
    Start({.meteor_interval = 1000, .min_meteor_interval = 1000, .physics = {.gravity = gravity}});
    Play();
    EXPECT_FLOAT_EQ(meteors.position.y[0], 2 + 105 * gravity);
    while (meteors.position.y[0] > kMeteorRadius) Play();
    frames.insert(game.frame);
  }
  EXPECT_EQ(frames.size(), 1U);
}

TEST_P(PhysicsTest, PowerScalesThrottleBoostAndRivals) {
  Start({.rivals = 1, .physics = {.power = 2}});
  EXPECT_EQ(Velocity(1).z, 2 * cars.cruise[1]);
  Play(1, DiscreteControls(DiscreteAction(0, 1, false, true)));
  EXPECT_FLOAT_EQ(Speed(), 0.16f);
  Play(60);
  EXPECT_NEAR(Speed(1), 2 * cars.cruise[1], 1e-3);
}

TEST_P(PhysicsTest, ARivalReappearsByItsScaledSpeed) {
  Start({.physics = {.power = 2}});
  Place(kPlayer, {}, {0, 0, 3.5f});  // Above any cruise speed, and below twice any.
  const int rival = AddRival({0, 0, 1000});
  Play();
  EXPECT_LT(Position(rival).z, 0);
}

TEST_P(PhysicsTest, GripSetsTheLateralLoss) {
  for (const auto& [weather, kept] : {std::pair{Weather::kClear, 0.75f}, {Weather::kRain, 0.95f}}) {
    Start({.weather = weather, .physics = {.grip = 0.5f}});
    Place(kPlayer, {}, {1, 0, 0});
    Play();
    EXPECT_FLOAT_EQ(Velocity().x, kept);
  }
}

TEST_P(PhysicsTest, ANarrowRoadEndsSooner) {
  Start({.physics = {.road_width = 0.5f}});
  Place(kPlayer, {8, 0, 0});
  AddMeteor({11.1f, 50, 100});
  AddMeteor({10.9f, 50, 200});
  Play();
  EXPECT_EQ(cars.grounded[kPlayer], 1);
  EXPECT_EQ(Observation()[obs::kX], 1);
  EXPECT_FLOAT_EQ(Observation()[obs::BodyIndex(obs::kBodyZ, 0)],
                  200 / obs::kBody[obs::kBodyZ].unit);
  Place(kPlayer, {8.1f, 0, 0});
  Play(100);
  EXPECT_EQ(player.ending, Ending::kEdge);
}

TEST_P(PhysicsTest, LanesAndSpawnsFollowTheWidth) {
  float widest_lane = 0;
  float widest_spawn = 0;
  for (uint64_t seed = 0; seed < 100; ++seed) {
    Start({.rivals = 1, .meteor_interval = 16, .physics = {.road_width = 2}}, seed);
    Play();
    widest_lane = std::max(widest_lane, std::abs(cars.lane[1]));
    widest_spawn = std::max(widest_spawn, std::abs(meteors.position.x[0]));
  }
  EXPECT_NEAR(widest_lane, 27, 1);
  EXPECT_NEAR(widest_spawn, 46, 2);
}

TEST_P(PhysicsTest, WindBlowsThePlayerEvenInTheAirAndNoRival) {
  Start({.physics = {.wind = 0.04f}});
  Place(kPlayer, {0, 100, 0});
  const int rival = AddRival({0, 100, 50});
  Play(10);
  EXPECT_NEAR(Velocity().x, 0.4, 1e-6);
  EXPECT_EQ(Velocity(rival).x, 0);
  Place(kPlayer, {});
  Play();
  EXPECT_FLOAT_EQ(Velocity().x, 0.02f);
}

TEST_P(PhysicsTest, ActionsTakeHoldAfterTheDelay) {
  for (const int delay : {1, 5, kMaxActionDelay}) {
    Start({.physics = {.action_delay = delay}});
    Play(1, kFullThrottle);
    Play(delay - 1, kJump);
    EXPECT_EQ(Speed(), 0);
    Play(1, kJump);
    EXPECT_FLOAT_EQ(Speed(), 0.04f);
    EXPECT_EQ(cars.grounded[kPlayer], 1);
    Play();
    EXPECT_EQ(cars.grounded[kPlayer], 0);
  }
}

TEST(DrawTest, EachKeyCoversItsRangeByItself) {
  const Physics low = {0.5f, 0.5f, 0.5f, 0.5f, -0.01f, 2};
  const Physics high = {1.5f, 1.5f, 1.5f, 0.5f, 0.01f, 4};
  std::set<int32_t> delays;
  std::set<int> corners;
  double gravity = 0;
  for (uint64_t seed = 0; seed < 1000; ++seed) {
    const Physics drawn = DrawPhysics(low, high, seed);
    ASSERT_NEAR(drawn.gravity, 1, 0.5);
    ASSERT_EQ(drawn.road_width, 0.5f);
    gravity += drawn.gravity / 1000;
    delays.insert(drawn.action_delay);
    corners.insert((drawn.gravity > 1) + 2 * (drawn.power > 1) + 4 * (drawn.grip > 1) +
                   8 * (drawn.wind > 0));
  }
  EXPECT_NEAR(gravity, 1, 0.03);
  EXPECT_EQ(delays, (std::set{2, 3, 4}));
  EXPECT_EQ(corners.size(), 16U);
}

}  // namespace
}  // namespace xworld
