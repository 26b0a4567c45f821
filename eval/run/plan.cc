#include "eval/run/plan.h"

#include <algorithm>
#include <set>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "base/differences.h"
#include "base/json.h"
#include "base/status.h"
#include "configs/config.h"
#include "env/rules/random.h"
#include "eval/run/suite.h"
#include "eval/run/sweep.h"
#include "replay/format.h"

namespace xworld {
namespace {

constexpr size_t kMaxNameBytes = 4096;

// The end of the name, in characters that need no quoting in any shell or file system.
std::string PlainName(std::string_view name) {
  constexpr size_t kLength = 48;
  std::string plain(name.substr(name.size() - std::min(name.size(), kLength)));
  for (char& letter : plain) {
    letter = absl::ascii_isalnum(letter) ? absl::ascii_tolower(letter) : '_';
  }
  return plain;
}

absl::Status NameFolders(v1::Plan& plan) {
  XW_RETURN_IF_ERROR(CheckRange("the number of agents", plan.agents_size(), 1, kMaxAgents));
  std::set<std::string> taken;
  for (v1::Plan::Agent& agent : *plan.mutable_agents()) {
    XW_RETURN_IF_ERROR(CheckName(agent.name()));
    std::string folder = PlainName(agent.name());
    for (int copy = 2; !taken.insert(folder).second; ++copy) {
      folder = absl::StrCat(PlainName(agent.name()), "-", copy);
    }
    agent.set_replay_folder("replays/" + folder);
  }
  return absl::OkStatus();
}

absl::Status CheckLeavesWorldAlone(const Config& config) {
  const std::string changes =
      Differences(WorldOf(config), "the config", WorldOf(DefaultConfig()), "the suite");
  if (changes.empty()) return absl::OkStatus();
  return Invalid("with a suite the config may set only observation, camera, action and reward:\n",
                 changes);
}

}  // namespace

absl::Status CheckSolo(const v1::Config& config) {
  if (Players(config) == 1) return absl::OkStatus();
  return Invalid("config: players is ", Players(config),
                 ", but an evaluation is of one player; a race is for `xworld race`");
}

v1::Config WorldOf(v1::Config config) {
  config.clear_observation();
  config.clear_observation_version();
  config.clear_observation_dtype();
  config.clear_camera();
  config.clear_action();
  config.clear_reward();
  return config;
}

std::string ReplayFile(std::string_view replay_folder, int episode) {
  return absl::StrFormat("%s/%06d%s", replay_folder, episode, kReplayExtension);
}

absl::Status CheckName(std::string_view name) {
  return CheckRange("the length of a name", name.size(), 1, kMaxNameBytes);
}

absl::StatusOr<std::vector<v1::Plan>> MakePlans(v1::Plan wanted, std::string_view suite) {
  XW_RETURN_IF_ERROR(NameFolders(wanted));
  XW_RETURN_IF_ERROR(CheckRange("trained_steps", wanted.trained_steps(), 0, kMaxTrainedSteps));
  XW_ASSIGN_OR_RETURN(*wanted.mutable_config(), Resolve(wanted.config()));
  XW_RETURN_IF_ERROR(CheckSolo(wanted.config()));
  if (suite.empty()) {
    XW_RETURN_IF_ERROR(CheckRange("episodes", wanted.episodes(), 1, kMaxEpisodes));
    return std::vector{wanted};
  }
  const Suite* found = FindSuite(suite);
  if (found == nullptr) {
    return Invalid("unknown suite '", suite.substr(0, 200), "'; choose ", kSuiteNames);
  }
  XW_RETURN_IF_ERROR(CheckLeavesWorldAlone(wanted.config()));
  wanted.set_suite(suite);
  wanted.set_seed(found->seed);
  wanted.set_episodes(found->episodes);
  std::vector<v1::Plan> plans;
  for (const std::string_view preset : found->presets) {
    v1::Plan& plan = plans.emplace_back(wanted);
    plan.set_config_name(preset);
    XW_ASSIGN_OR_RETURN(*plan.mutable_config(), Resolve(*Preset(preset), plan.config()));
  }
  return plans;
}

absl::StatusOr<v1::Plan> MakeTournament(v1::Plan wanted) {
  const int agents = wanted.agents_size();
  XW_RETURN_IF_ERROR(CheckRange("the number of agents", agents, 2, kMaxAgents));
  std::set<std::string> names;
  for (v1::Plan::Agent& agent : *wanted.mutable_agents()) {
    XW_RETURN_IF_ERROR(CheckName(agent.name()));
    const std::string given = agent.name();
    for (int copy = 2; !names.insert(agent.name()).second; ++copy) {
      agent.set_name(absl::StrCat(given, " (", copy, ")"));
    }
    agent.set_replay_folder("replays");
  }
  Config& config = *wanted.mutable_config();
  if (!config.has_players()) config.set_players(std::min(agents, kMaxPlayers));
  const int players = config.players();
  XW_RETURN_IF_ERROR(CheckRange("a tournament's players", players, 2, kMaxPlayers));
  XW_ASSIGN_OR_RETURN(config, Resolve(config));
  const int enough_for_all = (agents - 1) / players * players + 1;
  XW_RETURN_IF_ERROR(
      CheckRange("races", wanted.episodes(), enough_for_all, kMaxEpisodes / players * players));
  wanted.set_episodes((wanted.episodes() + players - 1) / players * players);
  return wanted;
}

std::string PartName(const v1::Plan& plan) {
  return plan.suite().empty() ? PointName(plan.point()) : plan.config_name();
}

uint64_t SeedOf(const v1::Plan& plan, int episode) {
  return EvaluationSeed(plan.seed(), episode / Players(plan.config()));
}

std::vector<uint64_t> SeedsOf(const v1::Plan& plan) {
  std::vector<uint64_t> seeds(plan.episodes());
  for (int i = 0; i < plan.episodes(); ++i) seeds[i] = SeedOf(plan, i);
  return seeds;
}

absl::Status CheckCanResume(std::string_view stored, const v1::Plan& plan) {
  if (stored.size() > kMaxPlanMebibytes << 20) return Invalid("plan.json is over the 1 MiB limit");
  v1::Plan earlier;
  XW_RETURN_IF_ERROR(Within("plan.json", ParseStoredJson(stored, earlier)));
  earlier.set_config_name(plan.config_name());  // A file may have moved.
  const std::string changes = Differences(earlier, "plan.json", plan, "this one");
  if (changes.empty()) return absl::OkStatus();
  return absl::FailedPreconditionError("cannot resume, because this is another run:\n" + changes);
}

}  // namespace xworld
