#include <cmath>

#include "env/simd/rules_testing.h"

namespace xworld {
namespace {

XW_RULES_SUITE(ContactTest);

TEST_P(ContactTest, AJumpPeakingTwoShortOfAMeteorClearsIt) {
  for (const auto& [short_by, contacts] : {std::pair{2.0f, 0}, {0.0f, 1}}) {
    Start({});
    Place(kPlayer, {}, {0, 0, 4});
    AddMeteor({0, 2, 120 + short_by});
    Play(30, DiscreteControls(DiscreteAction(0, 1, true)));
    const float dy = Position().y - meteors.position.y[0];
    const float dz = Position().z - meteors.position.z[0];
    if (contacts == 0) EXPECT_NEAR(dy * dy + dz * dz, 10.25, 1e-3);
    Play(20);
    EXPECT_EQ(player.contacts, contacts);
  }
}

TEST_P(ContactTest, OnTheRoadAMeteorIsTouchedWithin2236) {
  for (const auto& [gap, contacts] : {std::pair{2.237f, 0}, {2.235f, 1}}) {
    Start({});
    Place(kPlayer, {}, {0, 0, 4});
    AddMeteor({0, 2, 4 + gap});
    Play(1, kFullThrottle);
    EXPECT_EQ(player.contacts, contacts);
  }
}

TEST_P(ContactTest, AboveSpeed4472ACarCanPassThroughAMeteor) {
  for (const auto& [speed, contacts] : {std::pair{4.474f, 0}, {4.470f, 1}}) {
    Start({});
    Place(kPlayer, {}, {0, 0, speed / 0.99f});
    AddMeteor({0, 2, 2.2365f});
    Play();
    EXPECT_EQ(player.contacts, contacts);
  }
}

TEST_P(ContactTest, CarsPushSpinExchangeAndLift) {
  Place(kPlayer, {0, 10, 0}, {0, 0.01f, 3});
  AddRival({0, 10, 3.5f}, {0, 0.01f, 1});
  Play();
  EXPECT_FLOAT_EQ(Position().z, 2.99f);
  EXPECT_FLOAT_EQ(Position(1).z, 4.51f);
  EXPECT_FLOAT_EQ(cars.yaw_rate[kPlayer], 3);
  EXPECT_FLOAT_EQ(cars.yaw_rate[1], 1);
  EXPECT_FLOAT_EQ(Velocity().z, 1);
  EXPECT_FLOAT_EQ(Velocity(1).z, 3);
  EXPECT_FLOAT_EQ(Velocity().y, 0.16f);
  EXPECT_FLOAT_EQ(Velocity(1).y, 0.16f);
  EXPECT_EQ(player.contacts, 1);
  EXPECT_EQ(player.record.last_contact, Obstacle::kRival);
}

TEST_P(ContactTest, CarsTouchWithinTwo) {
  for (const auto& [gap, contacts] : {std::pair{2.001f, 0}, {1.999f, 1}}) {
    Start({});
    Place(kPlayer, {}, {0, 0, 4});
    AddRival({gap, 0, 4});
    Play(1, kFullThrottle);
    EXPECT_EQ(player.contacts, contacts);
    EXPECT_EQ(cars.grounded[kPlayer], 1 - contacts);
    EXPECT_EQ(cars.grounded[1], 1 - contacts);
  }
}

TEST_P(ContactTest, AMeteorPushesAlongTheLineOfCentresAndTakesTheCarsVelocity) {
  Place(kPlayer, {0, 10.005f, 0}, {0, 0, 4});
  AddMeteor({0.9f, 12.505f, 4.5f}, {0.1f, -0.5f, 0.5f});  // After the move it is (1, 2, 1) away.
  Play();
  const float push = 0.03f / std::sqrt(6.0f);
  EXPECT_NEAR(Position().x, -push, 1e-6);
  EXPECT_NEAR(Position().y, 10 - 2 * push, 1e-5);
  EXPECT_NEAR(Position().z, 4 - push, 1e-6);
  EXPECT_FLOAT_EQ(meteors.position.z[0], 5);
  EXPECT_FLOAT_EQ(cars.yaw_rate[kPlayer], 4);
  EXPECT_FLOAT_EQ(Velocity().x, 0.1f);
  EXPECT_FLOAT_EQ(Velocity().y, -0.51f + 0.16f);
  EXPECT_FLOAT_EQ(Velocity().z, 0.5f);
  EXPECT_FLOAT_EQ(meteors.velocity.y[0], -0.01f);
  EXPECT_FLOAT_EQ(meteors.velocity.z[0], 4);
  EXPECT_EQ(player.record.last_contact, Obstacle::kMeteor);
}

TEST_P(ContactTest, TheLiftIsCapped) {
  Place(kPlayer, {0, 20, 0});
  AddMeteor({0, 16.5f, 0}, {0, 1, 0});
  Play();
  EXPECT_EQ(Velocity().y, 0.6f);
}

TEST_P(ContactTest, BodiesThatAlreadyTouchedAreOnlyPushed) {
  AddRival({1, 0, 0});
  AddMeteor({0, 2, 1});
  Play();
  EXPECT_EQ(player.contacts, 0);
  EXPECT_TRUE(cars.grounded[kPlayer]);
  EXPECT_LT(Position().x, -0.0099);
  EXPECT_LT(Position().y, 0);
  EXPECT_EQ(Speed(), 0);
  EXPECT_EQ(cars.yaw_rate[kPlayer], 0);

  // The road holds a grounded car at its top again.
  meteors.position.z[0] = 100;
  Play();
  EXPECT_EQ(Position().y, 0);
}

TEST_P(ContactTest, CoincidingCentresPartVertically) {
  AddRival({});
  Play();
  EXPECT_FLOAT_EQ(Position().y, 0.01f);
  EXPECT_FLOAT_EQ(Position(1).y, -0.01f);

  Start({});
  Place(kPlayer, {0, 10.005f, 0});
  AddMeteor({0, 10.005f, 0});
  Play();
  EXPECT_FLOAT_EQ(Position().y, 10.03f);
}

TEST_P(ContactTest, CarsAreResolvedFirstThenMeteorsOldestFirst) {
  Place(kPlayer, {0, 20, -10}, {0, 0, 10});
  AddRival({1.5f, 20, -1}, {0, 0, 1});
  AddRival({-1.5f, 20, -2}, {0, 0, 2});
  // The rivals already touch these, so those pairs only push.
  AddMeteor({0, 22, -1.5f}, {0, 0, 1.25f});
  AddMeteor({0, 18, -1.5f}, {0, 0, 1.75f});
  Play();
  EXPECT_EQ(player.contacts, 4);
  EXPECT_FLOAT_EQ(Velocity(1).z, 10);
  EXPECT_FLOAT_EQ(Velocity(2).z, 1);
  EXPECT_FLOAT_EQ(meteors.velocity.z[0], 2);
  EXPECT_FLOAT_EQ(meteors.velocity.z[1], 1.25f);
  EXPECT_FLOAT_EQ(Velocity().z, 1.75f);
  EXPECT_FLOAT_EQ(cars.yaw_rate[kPlayer], 10 + 1 + 2 + 1.25f);
}

TEST_P(ContactTest, PairsAreFoundBeforeAnyIsResolved) {
  AddRival({1, 0, 0});
  AddRival({-2.005f, 0, 0});  // The first push brings the player within reach of this one.
  Play();
  EXPECT_FLOAT_EQ(Position().x, -0.01f);
  EXPECT_EQ(Position(2).x, -2.005f);
}

TEST_P(ContactTest, EveryPairOfCarsCanTouchAndOnlyThePlayersContactsCount) {
  for (int a = 0; a < kMaxCars; ++a) {
    for (int b = a + 1; b < kMaxCars; ++b) {
      Start({});
      for (int car = 1; car < kMaxCars; ++car) AddRival({0, 0, static_cast<float>(20 * car)});
      Place(a, {0, 9, -13}, {0, 0, 2});
      Place(b, {0, 9, -10});
      Play();
      EXPECT_EQ(Velocity(b).z, 2) << a << " " << b;
      EXPECT_EQ(player.contacts, a == kPlayer ? 1 : 0);
    }
  }
}

}  // namespace
}  // namespace xworld
