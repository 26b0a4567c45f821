#include "eval/run/seating.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <vector>

#include "eval/run/plan.h"
#include "gtest/gtest.h"

namespace xworld {
namespace {

v1::Plan PlanOf(int agents, int players, int races) {
  v1::Plan plan;
  for (int i = 0; i < agents; ++i) plan.add_agents()->set_name("same");
  plan.mutable_config()->set_players(players);
  plan.set_episodes(races);
  return *MakeTournament(plan);
}

TEST(SeatingTest, EachSeedsFieldTakesEverySeatAndAllRaceAndMeetAlike) {
  for (const auto [agents, players] : {std::pair{2, 2}, {3, 2}, {5, 3}, {9, 4}, {20, 8}, {3, 8}}) {
    SCOPED_TRACE(testing::Message() << agents << " agents, " << players << " players");
    const v1::Plan plan = PlanOf(agents, players, 3001);
    ASSERT_EQ(plan.episodes() % players, 0);
    const std::vector<int32_t> seating = Seating(plan);
    std::vector<int> fields(agents);
    std::map<std::pair<int, int>, int> meetings;
    for (int race = 0; race < plan.episodes(); race += players) {
      const int32_t* first = &seating[size_t{1} * race * players];
      const std::multiset<int> field(first, first + players);
      ASSERT_EQ(std::set(first, first + players).size(), std::min(agents, players));
      for (int p = 0; p < players; ++p) {
        std::multiset<int> seated;
        for (int turn = 0; turn < players; ++turn) seated.insert(first[turn * players + p]);
        ASSERT_EQ(seated, field);
        ASSERT_EQ(SeedOf(plan, race + p), SeedOf(plan, race));
      }
      for (const int agent : field) {
        ++fields[agent];
        for (const int other : field) {
          if (agent < other) ++meetings[{agent, other}];
        }
      }
    }
    EXPECT_LE(std::ranges::max(fields) - std::ranges::min(fields), 1);
    ASSERT_EQ(meetings.size(), agents * (agents - 1) / 2);
    const auto [least, most] = std::ranges::minmax(std::views::values(meetings));
    EXPECT_LE(most, 1.15 * least);
  }
}

}  // namespace
}  // namespace xworld
