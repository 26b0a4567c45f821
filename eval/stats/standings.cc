#include "eval/stats/standings.h"

#include <algorithm>
#include <span>
#include <vector>

#include "eval/run/seating.h"
#include "eval/stats/ratings.h"

namespace xworld {
namespace {

// The means are sums until all are counted.
void Count(const v1::Player& player, v1::Standings::Agent& agent) {
  agent.set_races(agent.races() + 1);
  agent.set_places(player.place() - 1, agent.places(player.place() - 1) + 1);
  agent.set_mean_place(agent.mean_place() + player.place());
  agent.set_mean_score(agent.mean_score() + player.score());
  // Each ending's field has its number.
  v1::Standings::Endings& endings = *agent.mutable_endings();
  const auto* field = v1::Standings::Endings::descriptor()->FindFieldByNumber(player.ending());
  const auto* reflection = v1::Standings::Endings::GetReflection();
  reflection->SetInt32(&endings, field, reflection->GetInt32(endings, field) + 1);
}

void AddWins(const v1::EpisodeRecord& race, std::span<const int32_t> field,
             std::vector<Win>& wins) {
  for (int a = 0; a < race.players_size(); ++a) {
    for (int b = 0; b < race.players_size(); ++b) {
      if (field[a] == field[b] || race.players(a).place() > race.players(b).place()) continue;
      const auto same = [&](const Win& w) { return w.winner == field[a] && w.loser == field[b]; };
      const auto found = std::ranges::find_if(wins, same);
      ++(found != wins.end() ? *found : wins.emplace_back(field[a], field[b], 0)).times;
    }
  }
}

}  // namespace

v1::Standings MakeStandings(const v1::Plan& plan, const Records& races) {
  const int players = plan.config().players();
  const int agents = plan.agents_size();
  v1::Standings standings;
  standings.set_races(races.size());
  *standings.mutable_config() = plan.config();
  standings.set_config_name(plan.config_name());
  standings.set_seed(plan.seed());
  standings.set_format_version(1);
  standings.set_interval_method(1);
  for (const v1::Plan::Agent& planned : plan.agents()) {
    v1::Standings::Agent& agent = *standings.add_agents();
    agent.set_name(planned.name());
    agent.set_sees_true_state(planned.sees_true_state());
    for (int place = 0; place < players; ++place) agent.add_places(0);
  }

  const std::vector<int32_t> seating = Seating(plan);
  std::vector<std::vector<Win>> by_seed(races.size() / players);
  for (int i = 0; i < races.size(); ++i) {
    const std::span field = std::span(seating).subspan(size_t{1} * i * players, players);
    for (int p = 0; p < players; ++p) {
      Count(races[i].players(p), *standings.mutable_agents(field[p]));
    }
    AddWins(races[i], field, by_seed[i / players]);
  }
  std::vector meetings(agents, std::vector<int>(agents));
  for (const std::vector<Win>& wins : by_seed) {
    for (const Win& win : wins) meetings[win.winner][win.loser] += win.times;
  }

  const Ratings rated = Rate(agents, by_seed);
  for (int i = 0; i < agents; ++i) {
    v1::Standings::Agent& agent = *standings.mutable_agents(i);
    agent.set_wins(agent.places(0));
    agent.set_mean_place(agent.mean_place() / agent.races());
    agent.set_mean_score(agent.mean_score() / agent.races());
    agent.set_rating(rated.ratings[i].value);
    if (const Interval& found = rated.ratings[i].interval) {
      *agent.mutable_rating_interval() = *found;
    }
    for (int j = i + 1; j < agents; ++j) {
      if (meetings[i][j] + meetings[j][i] == 0) continue;
      v1::Standings::HeadToHead& pair = *standings.add_head_to_head();
      pair.set_agent(agent.name());
      pair.set_opponent(plan.agents(j).name());
      pair.set_meetings(meetings[i][j] + meetings[j][i]);
      pair.set_share(rated.shares[i][j].value);
      if (const Interval& found = rated.shares[i][j].interval) {
        *pair.mutable_share_interval() = *found;
      }
    }
  }
  return standings;
}

}  // namespace xworld
