#include "eval/run/seating.h"

#include <algorithm>
#include <ranges>
#include <tuple>

#include "base/cancel_scope.h"
#include "env/rules/random.h"
#include "eval/run/plan.h"

namespace xworld {

std::vector<int32_t> Seating(const v1::Plan& plan) {
  const int players = plan.config().players();
  const int agents = plan.agents_size();
  std::vector<int> fields(agents);
  std::vector meetings(agents, std::vector<int>(agents));
  std::vector<int32_t> seating;
  for (int race = 0; race < plan.episodes(); race += players) {
    CancelScope::Check();
    const uint64_t dice = RandomBits(SeedOf(plan, race), Purpose::kField, 0);
    std::vector<int32_t> field;
    const auto turn = [&](int agent) {
      int met = 0;
      for (const int other : field) met += meetings[agent][other];
      return std::tuple(std::ranges::count(field, agent), fields[agent], met, Mix(dice + agent));
    };
    while (std::ssize(field) < players) {
      const int next = std::ranges::min(std::views::iota(0, agents), {}, turn);
      ++fields[next];
      for (const int other : field) meetings[other][next] = ++meetings[next][other];
      field.push_back(next);
    }
    for (int rotation = 0; rotation < players; ++rotation) {
      for (int p = 0; p < players; ++p) seating.push_back(field[(p + rotation) % players]);
    }
  }
  return seating;
}

}  // namespace xworld
