#include <algorithm>
#include <array>
#include <set>
#include <span>
#include <vector>

#include "env/rules/endings.h"
#include "env/simd/rules_testing.h"

namespace xworld {
namespace {

class RaceTest : public RulesTest {
 protected:
  std::vector<int> Places() const {
    std::vector<int> places(game.PlayerCount());
    for (size_t p = 0; p < places.size(); ++p) places[p] = game.players[p].record.place;
    return places;
  }
  int GridSlot(int p) const { return game.players[p].record.grid_slot; }
};
INSTANTIATE_TEST_SUITE_P(, RaceTest, testing::ValuesIn(AllKernels()),
                         testing::PrintToStringParamName());

TEST_P(RaceTest, TheSeedShufflesTheGridEvenly) {
  std::array<int, 9> taken = {};
  for (int seed = 0; seed < 3000; ++seed) {
    Start({.rivals = 5, .physics = {.road_width = 0.5f}, .players = 3}, seed);
    std::set<int> slots;
    for (int p = 0; p < 3; ++p) {
      slots.insert(GridSlot(p));
      ++taken[3 * p + GridSlot(p)];
      ASSERT_EQ(Position(p).x, 2 * (GridSlot(p) - 1));
      ASSERT_EQ(Position(p).z, -16 * GridSlot(p));
    }
    ASSERT_EQ(slots.size(), 3);
    for (int car = 3; car < 8; ++car) ASSERT_EQ(Position(car).z, 48 * (car - 2));
  }
  for (const int count : taken) EXPECT_NEAR(count, 1000, 100);
}

TEST_P(RaceTest, EachPlayerHasItsOwnControlsBoostDelayAndScore) {
  Start({.physics = {.wind = 0.01f, .action_delay = 2}, .players = 3});
  Place(0, {-8, 0, 0});
  Place(1, {0, 0, -20});
  Place(2, {8, 0, 0});
  PlayAll(3, {kFullThrottle, kJump, kBoost});
  EXPECT_FLOAT_EQ(Velocity(0).z, 0.04f);
  EXPECT_FALSE(cars.grounded[1]);
  EXPECT_EQ(game.players[0].boost_cooldown, 0);
  EXPECT_EQ(game.players[2].boost_cooldown, 303);
  EXPECT_EQ(game.players[0].score, Position(0).z);
  EXPECT_EQ(game.players[1].score, 0);
  for (int p = 0; p < 3; ++p) EXPECT_GT(Velocity(p).x, 0);
}

TEST_P(RaceTest, TheWorldFollowsTheLeader) {
  Start({.meteor_interval = 16, .min_meteor_interval = 8, .players = 2});
  Place(0, {0, 0, 0});
  Place(1, {0, 50, 300}, {0, 0, 2});
  const int rival = AddRival({5, 0, -90});
  AddMeteor({0, 50, -90});
  Play();
  EXPECT_EQ(game.OriginZ(), 288);
  EXPECT_EQ(game.window_start, WindowStart(302));
  ASSERT_EQ(game.meteor_count, 1);
  EXPECT_EQ(TrueZ(meteors.position.z[0]), 302 + 138.5 * 2 + 224);
  EXPECT_EQ(TrueZ(Position(rival).z), 302 - 368);
}

TEST_P(RaceTest, OfLevelPlayersTheFirstLeads) {
  Start({.meteor_interval = 16, .min_meteor_interval = 8, .players = 3});
  Place(0, {0, 0, -5});
  Place(1, {-5, 50, 0}, {0, 0, 2});
  Place(2, {5, 50, 1}, {0, 0, 1});
  Play();
  EXPECT_EQ(meteors.position.z[0], 2 + 138.5 * 2 + 224);
}

TEST_P(RaceTest, WhenTheLeaderGoesOutTheRoadComesBackButTheWeatherStays) {
  Start({.players = 2});
  Place(0, {0, 0, 0});
  Place(1, {20, -18.999f, 300});
  game.players[1].score = 10'000;
  MakeGap(30, 30);
  Play();
  EXPECT_EQ(game.removed, 2);
  EXPECT_FALSE(game.Ended());
  EXPECT_EQ(game.window_start, WindowStart(0));
  EXPECT_EQ(game.OriginZ(), 0);
  EXPECT_EQ(Age(30), 0);
  EXPECT_EQ(Observation(0)[obs::kRain], 1);
}

TEST_P(RaceTest, ARemovedCarTouchesNothingAndIsNotSeen) {
  Start({.players = 2});
  Place(0, {20, -18.999f, 50});
  Place(1, {});
  Play();
  const double score = player.score;
  Place(0, {0.5f, 0, 1}, {0, 0, 1});
  AddMeteor({0.5f, 2, 4});
  PlayAll(5, {kBoost});
  EXPECT_EQ(game.players[1].contacts + player.contacts, 0);
  EXPECT_EQ(player.score, score);
  EXPECT_EQ(Observation(1)[obs::BodyIndex(obs::kBodyZ, obs::kMeteors)], 0);
  EXPECT_EQ(Observation(0), obs::kOut);
}

TEST_P(RaceTest, AContactBetweenPlayersIsBlamedOnBoth) {
  Start({.players = 2});
  Place(0, {30, 0, 0}, {0, 0, 1});
  Place(1, {30, 0, 2.5f});
  Play(300);
  for (int p = 0; p < 2; ++p) {
    EXPECT_EQ(game.players[p].contacts, 1);
    EXPECT_EQ(game.players[p].ending, Ending::kPlayer);
  }
  EXPECT_TRUE(game.Ended());
}

TEST_P(RaceTest, BeingLeftBehindComesBeforeAContactButNotBeforeTheEdge) {
  Start({.players = 3});
  Place(0, {0, 0, 0});
  Place(1, {16, 0, -400});
  Place(2, {-16.5f, 0, -400});
  game.players[1].record.last_contact = Obstacle::kMeteor;
  const auto seen = Observation(1);
  EXPECT_EQ(seen[obs::kSlabsStart], obs::kGone);
  EXPECT_EQ(seen[obs::kSlabsStart + 1], 0);
  Play(100);
  EXPECT_EQ(game.players[1].ending, Ending::kLeftBehind);
  EXPECT_EQ(game.players[2].ending, Ending::kEdge);
  EXPECT_EQ(game.players[1].record.last_frame, 62);
  EXPECT_TRUE(player.Running());
}

TEST_P(RaceTest, PlacesGoByLastingThenScoreThenSlot) {
  Start({.max_frames = 62, .players = 7});
  Place(0, {20, -18.999f, 200});  // Out first, with the best score.
  Place(1, {20, -10, 10});
  Place(2, {-20, -10, 20});
  Place(3, {20, 0, 100});  // In the sea on the last frame.
  Place(4, {-5, 0, -10});
  Place(5, {5, 0, -20});
  Place(6, {0, 0, 5});
  Play(1);
  EXPECT_EQ(Places(), (std::vector{7, 0, 0, 0, 0, 0, 0}));
  Play(100);
  const int fourth = GridSlot(4) < GridSlot(5) ? 2 : 3;
  EXPECT_EQ(Places(), (std::vector{7, 6, 5, 4, fourth, 5 - fourth, 1}));
  EXPECT_EQ(game.removed, 7);
  EXPECT_EQ(PlaceWorth(1, 5), 1);
  EXPECT_EQ(PlaceWorth(4, 5), -0.5);
  EXPECT_EQ(PlaceWorth(2, 2), -1);
}

TEST_P(RaceTest, APlayerAlongsideIsAThreatButARivalIsNot) {
  Start({.players = 2});
  Place(1, {}, {0, 0, 3});
  Place(0, {3, 0, 3.9f}, {1, 0, 4});
  AddRival({-3, 0, 3.95f}, {0, 0, 4});
  auto seen = Observation(1);
  EXPECT_EQ(seen[obs::BodyIndex(obs::kImminence, obs::kMeteors)], 1);
  EXPECT_EQ(seen[obs::BodyIndex(obs::kPassX, obs::kMeteors)], 3.0f / 8);
  EXPECT_EQ(seen[obs::BodyIndex(obs::kImminence, obs::kMeteors + 1)], 0);
  EXPECT_GT(seen[obs::kThreatsStart + 10], 1);
  EXPECT_EQ(seen[obs::kThreatsStart + 5], 0);
  cars.position.z[0] = 4;
  seen = Observation(1);
  EXPECT_EQ(std::ranges::max(std::span(seen).subspan(obs::kThreatsStart, obs::kThreatLanes)), 0);
}

}  // namespace
}  // namespace xworld
