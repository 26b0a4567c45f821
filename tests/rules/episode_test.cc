#include <cmath>

#include "env/simd/rules_testing.h"

namespace xworld {
namespace {

XW_RULES_SUITE(EpisodeTest);

TEST_P(EpisodeTest, ScoreIsTheGreatestZReached) {
  Place(kPlayer, {0, 50, 0}, {0, 0, 2.5f});
  Play(3);
  cars.velocity.z[kPlayer] = -5;
  Play(3);
  EXPECT_EQ(player.score, 7.5);
}

TEST_P(EpisodeTest, AFarOriginKeepsPositionsPrecise) {
  Play(17999, kFullThrottle);
  EXPECT_NEAR(player.score, 4 * 17999 - 396, 1);
  EXPECT_EQ(player.score, TrueZ(Position().z));
  EXPECT_LT(std::abs(Position().z), 256);
  EXPECT_FALSE(game.Ended());
  Play(5, kFullThrottle);
  EXPECT_EQ(game.frame, 18000);
  EXPECT_EQ(player.ending, Ending::kTimeLimit);
}

TEST_P(EpisodeTest, TerminatesOnTheFrameThatReachesTheSeaEvenAtTheLimit) {
  Start({.max_frames = 62});
  Place(kPlayer, {17, 0, 0});
  Play(100);
  EXPECT_EQ(game.frame, 62);
  EXPECT_EQ(player.ending, Ending::kEdge);
}

TEST_P(EpisodeTest, EdgeOrHoleIsDecidedWhereTheCarSank) {
  MakeGap(0, 0);
  Place(kPlayer, {10, -0.1f, 8}, {0.2f, 0, 0});
  Play(100);
  EXPECT_GT(Position().x, 16);
  EXPECT_EQ(player.ending, Ending::kHole);

  Start({});
  Place(kPlayer, {22, -0.1f, 8}, {-0.2f, 0, 0});
  Play(100);
  EXPECT_LT(Position().x, 16);
  EXPECT_EQ(player.ending, Ending::kEdge);
}

TEST_P(EpisodeTest, AContactIsBlamedFor240Frames) {
  const auto ending = [this](Obstacle obstacle, int frames_before) {
    Start({});
    game.frame = 1000;
    player.record.last_contact = obstacle;
    player.record.last_contact_frame = 1062 - frames_before;
    Place(kPlayer, {17, 0, 0});
    Play(100);
    return player.ending;
  };
  EXPECT_EQ(ending(Obstacle::kRival, 240), Ending::kRival);
  EXPECT_EQ(ending(Obstacle::kMeteor, 240), Ending::kMeteor);
  EXPECT_EQ(ending(Obstacle::kMeteor, 241), Ending::kEdge);
}

XW_RULES_SUITE(RivalTest);

TEST_P(RivalTest, StartInTheirLanesAtCruiseSpeed) {
  float widest = 0;
  for (int seed = 0; seed < 100; ++seed) {
    Start({.rivals = 7}, seed);
    for (int car = 1; car <= 7; ++car) {
      EXPECT_EQ(Position(car).z, 48 * car);
      EXPECT_EQ(Position(car).x, cars.lane[car]);
      EXPECT_EQ(Velocity(car).z, cars.cruise[car]);
      EXPECT_NEAR(cars.cruise[car], 2.6, 0.6);
      EXPECT_TRUE(cars.grounded[car]);
      widest = std::fmax(widest, std::abs(cars.lane[car]));
    }
  }
  EXPECT_NEAR(widest, 13.9, 0.1);
}

TEST_P(RivalTest, SteerByTheFormula) {
  const int car = AddRival({3, 0, 50}, {0.1f, 0, 2});
  cars.lane[car] = 5;
  cars.cruise[car] = 3;
  cars.heading[car] = 0.02f;
  cars.yaw_rate[car] = 0.001f;
  Play();
  const double aim = (0.03 * 2 - 0.5 * 0.1) / std::hypot(0.1, 2);
  EXPECT_NEAR(cars.heading[car], 0.021 + 0.01 * 25 * (aim - 0.02 - 0.002), 1e-7);
}

TEST_P(RivalTest, SettleInTheirLaneAtCruiseSpeed) {
  const int car = AddRival({-10, 0, 300});
  cars.lane[car] = 12;
  cars.cruise[car] = 3;
  Play(500, kFullThrottle);
  EXPECT_NEAR(Position(car).x, 12, 0.01);
  EXPECT_NEAR(Speed(car), 3, 0.03);
}

TEST_P(RivalTest, BrakeWhileSpinning) {
  const int car = AddRival({0, 0, 50}, {std::sin(0.9f), 0, std::cos(0.9f)});
  cars.cruise[car] = 3;
  cars.heading[car] = 0.9f;
  Play();
  EXPECT_NEAR(Speed(car), 0.89, 1e-3);
}

TEST_P(RivalTest, ReappearAheadOfAFasterPlayerAndBehindASlowerOne) {
  for (const auto& [speed, offset] : {std::pair{4.0f, 368}, {1.0f, -368}}) {
    for (const Vec3 lost : {Vec3{20, -18.999f, 0}, Vec3{0, 0, 390}, Vec3{0, 0, -384}}) {
      Start({});
      Place(kPlayer, {}, {0, 0, speed});
      const int car = AddRival(lost);
      cars.heading[car] = cars.yaw_rate[car] = 1;
      MakeGap(-24, -1);
      Play();
      EXPECT_NEAR(Position(car).z - Position().z, offset, 1e-3);
      EXPECT_EQ(Position(car).x, cars.lane[car]);
      EXPECT_NEAR(Velocity(car).z, 2.6, 0.6);
      EXPECT_EQ(cars.heading[car], 0);
      EXPECT_EQ(cars.yaw_rate[car], 0);
      EXPECT_TRUE(cars.grounded[car]);
    }
  }
}

}  // namespace
}  // namespace xworld
