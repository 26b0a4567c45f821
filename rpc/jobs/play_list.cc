#include "rpc/jobs/play_list.h"

#include <algorithm>

#include "agents/decide.h"
#include "base/cancel_scope.h"
#include "base/status.h"
#include "eval/run/plan.h"
#include "eval/run/play.h"
#include "rpc/host/hosted_agent.h"
#include "rpc/host/hosted_engine.h"

namespace xworld {
namespace {

constexpr int kDefaultGames = 1024;

// In a race each agent is shown its own players, and nothing else needs observations.
v1::Spec WithoutObservations(v1::Spec spec) {
  auto& results = *spec.mutable_results();
  results.erase(results.begin(), std::ranges::find(results, "reward", &v1::TensorSpec::name));
  return spec;
}

}  // namespace

absl::Status PlayList(const v1::EpisodeList& list, const Drivers& drivers, int num_envs, Host& host,
                      TakeEpisodes take) {
  XW_RETURN_IF_ERROR(CheckRange("the number of seeds", list.seeds_size(), 1, kMaxEpisodes));
  XW_RETURN_IF_ERROR(CheckRange("num_envs", num_envs, 0, kMaxBatchGames));
  XW_ASSIGN_OR_RETURN(const Config config, Resolve(list.config()));
  const bool race = !drivers.seating.empty();
  if (!race) XW_RETURN_IF_ERROR(CheckSolo(config));
  int games = std::min(num_envs > 0 ? num_envs : kDefaultGames, list.seeds_size());
  if (list.record()) games = static_cast<int>(std::min<size_t>(games, MostRecordedGames(config)));
  XW_RETURN_IF_ERROR(CheckRange("temperature", list.temperature(), 0, kMaxTemperature));
  const EngineOptions options = {
      .config = config, .num_envs = games, .autoreset = v1::DISABLED, .all_players = race};
  XW_ASSIGN_OR_RETURN(const HostedEngine hosted, HostedEngine::Create(options, host));
  Engine& engine = *hosted.engine;

  std::vector<HostedAgent> agents;
  int64_t to_act = 0;
  for (const v1::Agent* agent : drivers.agents) {
    XW_ASSIGN_OR_RETURN(agents.emplace_back(), race ? MakeRacer(*agent, engine.spec(), host)
                                                    : MakeAgent(*agent, engine.spec(), host));
    to_act = std::max(to_act, agents.back().BytesToAct());
  }
  XW_ASSIGN_OR_RETURN(const Quota::Share scratch, host.Reserve({.bytes = games * to_act}));
  std::vector<Agent*> seating;
  seating.reserve(drivers.seating.size());
  for (const int32_t index : drivers.seating) seating.push_back(agents[index].agent.get());
  HostedRecorder recording;
  if (list.record()) {
    XW_ASSIGN_OR_RETURN(recording, HostedRecorder::Start(engine, kAllGames, 0, host));
  }

  SeedList seeds(engine, race ? WithoutObservations(engine.spec()) : agents[0].view,
                 {list.seeds().begin(), list.seeds().end()}, std::move(recording.recorder));
  XW_RETURN_IF_ERROR(seeds.SetStarts(list.starts()));
  seeds.set_temperature(list.temperature());
  while (!seeds.Done()) {
    CancelScope::Check();
    XW_RETURN_IF_ERROR(race ? seeds.Step(seating) : seeds.Step(*agents[0].agent));
    SeedList::News& news = seeds.news();
    host.steps += std::exchange(news.steps, 0);
    if (!news.ended.empty()) XW_RETURN_IF_ERROR(take(news.ended));
    news.ended.clear();
  }
  return absl::OkStatus();
}

absl::Status PlayListInClient(const v1::EpisodeList& list, JobClient& client, TakeEpisodes take) {
  std::vector<bool> arrived(list.seeds_size());
  v1::JobUpdate question;
  *question.mutable_play() = list;
  for (int owed = list.seeds_size(); owed > 0; question.set_more_episodes(owed)) {
    v1::ContinueJobRequest answer = client.Ask(question);
    std::vector<v1::Episode> ended;
    for (v1::Episode& episode : *answer.mutable_episodes()) {
      XW_RETURN_IF_ERROR(
          CheckRange("an episode's index", episode.index(), 0, list.seeds_size() - 1));
      if (arrived[episode.index()]) return Invalid("episode ", episode.index(), " came twice");
      arrived[episode.index()] = true;
      ended.push_back(std::move(episode));
      --owed;
    }
    XW_RETURN_IF_ERROR(take(ended));
  }
  return absl::OkStatus();
}

}  // namespace xworld
