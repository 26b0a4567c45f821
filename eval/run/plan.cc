#include "eval/run/plan.h"

#include <algorithm>
#include <set>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "agents/decide.h"
#include "base/differences.h"
#include "base/status.h"
#include "configs/config.h"
#include "env/rules/game.h"
#include "env/rules/random.h"
#include "eval/run/suite.h"
#include "eval/run/sweep.h"

namespace xworld {
namespace {

constexpr size_t kMaxNameBytes = 4096;
constexpr std::string_view kWorst = "worst:";

// Gives the end of the name, in characters that need no quoting in any shell or file system.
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

// Checks the choice of replays, and gives it its one spelling.
absl::Status SpellReplays(v1::Plan& plan) {
  const std::string choice = absl::AsciiStrToLower(plan.replays().empty() ? "all" : plan.replays());
  int count = 0;
  if (choice == "all" || choice == "none") {
    plan.set_replays(choice);
  } else if (choice.starts_with(kWorst) && absl::SimpleAtoi(choice.substr(kWorst.size()), &count) &&
             count > 0) {
    plan.set_replays(absl::StrCat(kWorst, count));
  } else {
    return Invalid("replays must be all, none or worst:N, such as worst:10, but is '",
                   choice.substr(0, 100), "'");
  }
  return absl::OkStatus();
}

absl::Status CheckLeavesWorldAlone(const Config& config) {
  const std::string changes =
      Differences(WorldOf(config), "the config", WorldOf(DefaultConfig()), "the suite");
  if (changes.empty()) return absl::OkStatus();
  return Invalid(
      "with a suite the config may set only observation, camera, action, reward and cost:\n",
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
  config.clear_cost();
  config.clear_max_objects();
  return config;
}

absl::Status CheckName(std::string_view name) {
  return CheckRange("the length of a name", name.size(), 1, kMaxNameBytes);
}

absl::StatusOr<std::vector<v1::Plan>> MakePlans(v1::Plan wanted, std::string_view suite) {
  XW_RETURN_IF_ERROR(NameFolders(wanted));
  XW_RETURN_IF_ERROR(SpellReplays(wanted));
  XW_RETURN_IF_ERROR(CheckRange("trained_steps", wanted.trained_steps(), 0, kMaxTrainedSteps));
  XW_RETURN_IF_ERROR(CheckRange("temperature", wanted.temperature(), 0, kMaxTemperature));
  if (wanted.temperature() == 0) wanted.clear_temperature();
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
  XW_RETURN_IF_ERROR(SpellReplays(wanted));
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

int64_t CsvRowCount(const v1::Plan& plan) {
  return int64_t{plan.episodes()} * ListCount(plan) * Players(plan.config());
}

int64_t LongestName(const v1::Plan& plan) {
  int64_t longest = 0;
  for (const auto& agent : plan.agents()) longest = std::max(longest, std::ssize(agent.name()));
  return longest;
}

int KeptReplays(const v1::Plan& plan) {
  if (plan.replays() == "none") return 0;
  int count = 0;
  return absl::SimpleAtoi(absl::StripPrefix(plan.replays(), kWorst), &count)
             ? std::clamp(count, 0, plan.episodes())
             : plan.episodes();
}

std::string PartName(const v1::Plan& plan) {
  if (plan.has_scenario()) return plan.scenario().name();
  return plan.suite().empty() ? PointName(plan.point()) : plan.config_name();
}

uint64_t SeedOf(const v1::Plan& plan, int episode) {
  return EvaluationSeed(plan.seed(), episode / Players(plan.config()));
}

}  // namespace xworld
