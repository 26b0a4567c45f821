#include <algorithm>
#include <cmath>
#include <numbers>

#include "env/simd/rules_testing.h"

namespace xworld {
namespace {

XW_RULES_SUITE(CarTest);

TEST_P(CarTest, FullThrottleFromRest) {
  Play(1, kFullThrottle);
  EXPECT_FLOAT_EQ(Speed(), 0.04f);
  Play(59, kFullThrottle);
  EXPECT_NEAR(Speed(), 1.811, 5e-4);
  Play(2000, kFullThrottle);
  EXPECT_NEAR(Speed(), 4.0, 1e-4);
}

TEST_P(CarTest, ThrottleAndBoostFromRest) {
  Play(1, DiscreteControls(DiscreteAction(0, 1, false, true)));
  EXPECT_FLOAT_EQ(Speed(), 0.08f);
}

TEST_P(CarTest, OneBoostWithNoDragAddsItsWholeThrust) {
  Place(kPlayer, {0, 100, 0});
  Play(1, kBoost);
  Play(49);
  EXPECT_NEAR(Speed(), 1.02, 1e-5);
  Play(10, kBoost);
  EXPECT_NEAR(Speed(), 1.02, 1e-5);
}

TEST_P(CarTest, BoostFiresAgain304FramesLater) {
  Play(1, kBoost);
  EXPECT_EQ(player.boost_cooldown, 303);
  Play(303, kBoost);
  EXPECT_EQ(player.boost_cooldown, 0);
  const float before = Speed();
  Play(1, kBoost);
  EXPECT_EQ(player.boost_cooldown, 303);
  EXPECT_NEAR(Speed(), 0.99 * before + 0.04, 1e-6);
}

TEST_P(CarTest, JumpPeaksOnFrame30AndLandsOnFrame60) {
  Place(kPlayer, {}, {0, 0, 1});
  Play(1, kJump);
  const float speed = Speed();
  Play(28);
  EXPECT_LT(Position().y, 4.499);
  Play(1);
  EXPECT_NEAR(Position().y, 4.5, 1e-5);
  Play(29, kJump);
  EXPECT_FALSE(cars.grounded[kPlayer]);
  EXPECT_EQ(Speed(), speed);
  Play(1);
  EXPECT_TRUE(cars.grounded[kPlayer]);
  EXPECT_EQ(Position().y, 0);
  EXPECT_EQ(Velocity().y, 0);
  EXPECT_NEAR(Speed() / speed, 0.91, 1e-5);
}

TEST_P(CarTest, LandingTakesNothingWhenSoftAndAtMostEverything) {
  Place(kPlayer, {0, 0.001f, 0}, {0, 0.002f, 1});
  Play();
  EXPECT_TRUE(cars.grounded[kPlayer]);
  EXPECT_EQ(Speed(), 1);
  Place(kPlayer, {0, 1, 0}, {1, -5, 1});
  Play();
  EXPECT_TRUE(cars.grounded[kPlayer]);
  EXPECT_EQ(Speed(), 0);
}

TEST_P(CarTest, BrakesOnTopOfDragAndNeverReverses) {
  for (const float sign : {1.0f, -1.0f}) {
    Place(kPlayer, {}, {0, 0, sign});
    Play(1, kFullBrake);
    EXPECT_FLOAT_EQ(Velocity().z, 0.89f * sign);
    Play(20, kFullBrake);
    EXPECT_EQ(Velocity().z, 0);
  }
}

TEST_P(CarTest, ControlsActInProportion) {
  const float half[] = {0.5f, 0.5f, 0, 0};
  Play(1, ContinuousControls(half));
  EXPECT_NEAR(Speed(), 0.04 * 64 / 127, 1e-7);
  EXPECT_NEAR(cars.heading[kPlayer], 0.01 * 64 / 127, 1e-7);
}

TEST_P(CarTest, SteeringRightTurnsTowardPositiveX) {
  Place(kPlayer, {}, {0, 0, 2});
  Play(1, kRight);
  EXPECT_FLOAT_EQ(cars.heading[kPlayer], 0.01f);
  EXPECT_FLOAT_EQ(cars.yaw_rate[kPlayer], 0.005f);
  Play(1, kRight);
  EXPECT_FLOAT_EQ(cars.heading[kPlayer], 0.025f);
  EXPECT_GT(Position().x, 0);
}

TEST_P(CarTest, OnlyTheSpinGoesOnInTheAir) {
  Start({.shake = 1});
  Place(kPlayer, {0, 50, 0}, {1, 0, 2});
  cars.heading[kPlayer] = 3;
  cars.yaw_rate[kPlayer] = 1;
  cars.wobble[kPlayer] = 0.25f;
  Play(1, DiscreteControls(DiscreteAction(1, 1, true)));
  EXPECT_NEAR(cars.heading[kPlayer], 4 - 2 * std::numbers::pi, 1e-6);
  EXPECT_EQ(cars.yaw_rate[kPlayer], 0.5f);
  EXPECT_EQ(cars.wobble[kPlayer], 0.25f);
  EXPECT_NEAR(Velocity().x, 1, 1e-5);
  EXPECT_FLOAT_EQ(Velocity().y, -0.01f);
  EXPECT_NEAR(Velocity().z, 2, 1e-5);
}

TEST_P(CarTest, SlidingLosesHalfWhenClearAndATenthInRain) {
  const auto kept = [this](Weather weather, double score) {
    Start({.weather = weather});
    player.score = score;
    Place(kPlayer, {}, {1, 0, 0});
    Play();
    return Velocity().x;
  };
  EXPECT_EQ(kept(Weather::kCycle, 9999.9), 0.5f);
  EXPECT_EQ(kept(Weather::kCycle, 10000), 0.9f);
  EXPECT_EQ(kept(Weather::kCycle, 20000), 0.5f);
  EXPECT_EQ(kept(Weather::kCycle, 35000), 0.9f);
  EXPECT_EQ(kept(Weather::kClear, 15000), 0.5f);
  EXPECT_EQ(kept(Weather::kRain, 0), 0.9f);
}

TEST_P(CarTest, ShakeIsAVibrationInProportionToSpeed) {
  Start({.shake = 2});
  float lowest = 0;
  float highest = 0;
  for (int i = 0; i < 2000; ++i) {
    Place(kPlayer, {}, {0, 0, 3});
    cars.heading[kPlayer] = cars.yaw_rate[kPlayer] = 0;
    const float previous = cars.wobble[kPlayer];
    Play();
    const float wobble = cars.wobble[kPlayer];
    ASSERT_NEAR(cars.heading[kPlayer], 2 * 0.01 * 3 * (wobble - previous), 1e-7);
    lowest = std::min(lowest, wobble);
    highest = std::max(highest, wobble);
  }
  EXPECT_NEAR(lowest, -0.495, 0.005);
  EXPECT_NEAR(highest, 0.495, 0.005);
}

TEST_P(CarTest, MomentumCrossesAGap) {
  const auto crosses = [this](float speed, int slabs) {
    Start({});
    MakeGap(1, slabs);
    Place(kPlayer, {0, 0, 15.99f}, {0, 0, speed});
    Play(40, {.pedal = static_cast<int8_t>(std::ceil(speed / 4 * Controls::kFull))});
    return cars.grounded[kPlayer] == 1;
  };
  EXPECT_TRUE(crosses(0.8f, 1));
  EXPECT_FALSE(crosses(0.7f, 1));
  EXPECT_TRUE(crosses(4, 5));
  EXPECT_FALSE(crosses(4, 6));
}

TEST_P(CarTest, TheEdgeItselfCarries) {
  Place(kPlayer, {-16, 0, 0});
  Play();
  EXPECT_TRUE(cars.grounded[kPlayer]);
  Place(kPlayer, {16.001f, 0, 0});
  Play();
  EXPECT_FLOAT_EQ(Position().y, -0.005f);
}

TEST(ArithmeticTest, SineAndCosineAreAccurate) {
  for (int i = -31416; i <= 31416; ++i) {
    const float angle = static_cast<float>(i) * 1e-4f;
    ASSERT_NEAR(SinCos(angle).sin, std::sin(double{angle}), 1e-6);
    ASSERT_NEAR(SinCos(angle).cos, std::cos(double{angle}), 1e-6);
  }
}

TEST(ControlsTest, ActionsMeanWhatTheDocsSay) {
  EXPECT_EQ(DiscreteAction(0, 0), 4);
  EXPECT_EQ(DiscreteAction(0, 1), 7);
  for (int action = 0; action < kDiscreteActions; ++action) {
    const Controls c = DiscreteControls(action);
    EXPECT_EQ((c.Steer() + 1) + 3 * (c.Pedal() + 1) + 9 * c.jump + 18 * c.boost, action);
  }
  const float wild[] = {-INFINITY, 7, 1e-9f, 0};
  const Controls clipped = ContinuousControls(wild);
  EXPECT_EQ(clipped.Steer(), -1);
  EXPECT_EQ(clipped.Pedal(), 1);
  EXPECT_TRUE(clipped.jump);
  EXPECT_FALSE(clipped.boost);
}

}  // namespace
}  // namespace xworld
