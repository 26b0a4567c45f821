#include "rpc/jobs/training_trial.h"

#include <algorithm>

#include "base/status.h"
#include "rpc/host/hosted_agent.h"
#include "rpc/jobs/play_list.h"
#include "train/trainer.h"

namespace xworld {
namespace {

constexpr int kLongestRecorded = 100'000;  // In frames.

v1::EpisodeList ListOf(const v1::TrainingPlan::World& world, TrialEpisodes episodes,
                       const ScenarioStates& scenarios) {
  v1::EpisodeList list;
  *list.mutable_config() = world.config();
  list.set_record(!episodes.seed);
  if (list.record()) {
    list.mutable_config()->set_max_frames(std::min(world.config().max_frames(), kLongestRecorded));
  }
  for (int episode = 0; episode < episodes.count; ++episode) {
    list.add_seeds(episodes.seed ? NextSeed(*episodes.seed + episode) : EvaluationSeed(0, episode));
    if (world.scenarios().empty()) continue;
    const std::vector<v1::GameState>& states = scenarios.at(world.scenarios());
    const size_t first = episodes.seed.value_or(0) % states.size();
    *list.mutable_starts()->add_states() =
        states[(first + episode * states.size() / episodes.count) % states.size()];
    list.mutable_starts()->add_of_seeds(episode);
  }
  return list;
}

void AddOpponents(const PlannedTraining& planned, int races, int players, Drivers& drivers) {
  static const v1::Agent& scripted = *new v1::Agent(BuiltInAgent("scripted"));
  for (const v1::TrainingJob::NamedAgent& opponent : planned.job.opponents()) {
    if (opponent.agent().name() != kSelf) drivers.agents.push_back(&opponent.agent());
  }
  if (drivers.agents.size() == 1) {
    drivers.agents.push_back(planned.start ? &planned.job.start().agent() : &scripted);
  }
  const int opponents = static_cast<int>(drivers.agents.size()) - 1;
  for (int race = 0; race < races; ++race) {
    for (int p = 0; p < players; ++p) {
      drivers.seating.push_back(p == kPlayer ? 0 : 1 + (race + p) % opponents);
    }
  }
}

}  // namespace

absl::StatusOr<Trial> TryPolicy(const std::string& weights, const v1::TrainingPlan::World& world,
                                TrialEpisodes episodes, const PlannedTraining& planned,
                                Host& host) {
  v1::Agent policy;
  policy.set_file(weights);
  Drivers drivers = {.agents = {&policy}};
  const int players = world.config().players();
  if (players > 1) AddOpponents(planned, episodes.count, players, drivers);
  std::vector<v1::Episode> played;
  const auto take = [&](std::span<v1::Episode> ended) {
    std::ranges::move(ended, std::back_inserter(played));
    return absl::OkStatus();
  };
  XW_RETURN_IF_ERROR(
      PlayList(ListOf(world, episodes, planned.scenarios), drivers, episodes.at_once, host, take));
  std::ranges::sort(played, {}, [](const v1::Episode& each) {
    return std::pair(each.record().score(), each.index());
  });

  const auto mean = [&](const auto& figure_of) {
    double sum = 0;
    for (const v1::Episode& episode : played) sum += figure_of(episode.record());
    return sum / episodes.count;
  };
  Trial trial = {.typical_replay = played[played.size() / 2].replay()};
  trial.score.set_task(world.name());
  trial.score.set_episodes(episodes.count);
  trial.score.set_mean(mean([](const auto& record) { return record.score(); }));
  if (world.config().has_cost()) {
    trial.score.set_cost(mean([](const auto& record) { return record.totals().cost(); }));
  }
  if (players > 1) {
    trial.score.set_win_rate(
        mean([](const auto& record) { return record.players(kPlayer).place() == 1; }));
  }
  return trial;
}

}  // namespace xworld
