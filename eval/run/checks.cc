#include "eval/run/checks.h"

#include <cmath>

#include "base/differences.h"
#include "base/status.h"
#include "configs/config.h"
#include "env/batch/state.h"
#include "env/batch/terms.h"
#include "env/rules/events.h"
#include "env/rules/hash.h"
#include "eval/run/metrics.h"
#include "eval/run/plan.h"

namespace xworld {
namespace {

// `outcome` is a record, or one of its players.
absl::Status CheckEnded(const auto& outcome) {
  XW_RETURN_IF_ERROR(CheckRange("a score", outcome.score(), 0, 1e12));
  for (int i = 0; outcome.has_totals() && i < kTotalCount; ++i) {
    XW_RETURN_IF_ERROR(
        CheckRange(TotalName(i), TotalOf(outcome.totals(), i), -kLargestTotal, kLargestTotal));
  }
  const bool ended = outcome.ending() != v1::RUNNING && v1::Ending_IsValid(outcome.ending());
  return ended ? absl::OkStatus() : Invalid("its episode has no ending");
}

absl::Status CheckPlaces(const v1::EpisodeRecord& race, int players) {
  if (race.players_size() != players) return Invalid("it has ", race.players_size(), " players");
  uint32_t places = 0;
  for (const v1::Player& player : race.players()) {
    XW_RETURN_IF_ERROR(CheckEnded(player));
    XW_RETURN_IF_ERROR(CheckRange("a place", player.place(), 1, players));
    places |= 1U << (player.place() - 1);
  }
  return places + 1 == 1U << players ? absl::OkStatus() : Invalid("two players share a place");
}

}  // namespace

absl::Status CheckRecord(const v1::EpisodeRecord& record, const v1::Plan& plan, int episode) {
  if (const uint64_t seed = SeedOf(plan, episode); record.episode_seed() != seed) {
    return Invalid("it is of seed ", record.episode_seed(), ", but the plan's episode ", episode,
                   " has ", seed);
  }
  XW_RETURN_IF_ERROR(CheckEnded(record));
  return IsTournament(plan) ? CheckPlaces(record, plan.config().players()) : absl::OkStatus();
}

absl::Status CheckRecords(const Records& records, const v1::Plan& plan) {
  XW_RETURN_IF_ERROR(CheckRange("episodes", plan.episodes(), 1, kMaxEpisodes));
  if (records.size() != plan.episodes()) {
    return Invalid("there are ", records.size(), " records of ", plan.episodes(), " episodes");
  }
  for (int episode = 0; episode < records.size(); ++episode) {
    XW_RETURN_IF_ERROR(Within("a record", CheckRecord(records[episode], plan, episode)));
  }
  return absl::OkStatus();
}

absl::Status CheckReplay(const v1::Verdict& replay, const v1::Plan& plan, int episode) {
  if (replay.staged() && !plan.has_scenario()) return Invalid("it starts from a staged state");
  const v1::EpisodeRecord& outcome = replay.outcome();
  XW_RETURN_IF_ERROR(CheckRecord(outcome, plan, episode));
  const Config drawn =
      ConfigOf({RecipeOf(plan.config()).For(outcome.episode_seed())}, plan.config());
  XW_RETURN_IF_ERROR(CheckSame(replay.config(), "its config", drawn, "plan.json"));
  if (!plan.has_scenario()) return absl::OkStatus();
  // A replay of a scenario that leaves the grid as it is needs only its seed.
  Game grid;
  StartGame(grid, RecipeOf(drawn, replay.tag()).lowest, outcome.episode_seed());
  XW_ASSIGN_OR_RETURN(const Game start, ImportState(plan.scenario().state(), drawn, RecipeOf(drawn),
                                                    outcome.episode_seed()));
  const bool same = HashGame(start) == (replay.staged() ? replay.start_hash() : HashGame(grid));
  return same ? absl::OkStatus() : Invalid("it does not start from the plan's scenario");
}

absl::Status CheckReport(const v1::Report& report) {
  if (report.format_version() > 0) {
    return Invalid("the report is newer than this release; upgrade XWorld");
  }
  if (report.agents().empty()) return Invalid("it is not a run's report");
  XW_RETURN_IF_ERROR(CheckRange("the number of agents", report.agents_size(), 1, kMaxAgents));
  v1::Plan plan;
  plan.set_seed(report.seed());
  plan.set_episodes(report.agents(0).episodes());
  for (const v1::AgentSummary& agent : report.agents()) {
    XW_RETURN_IF_ERROR(CheckName(agent.name()));
    XW_RETURN_IF_ERROR(Within(agent.name(), CheckRecords(agent.records(), plan)));
    if (!agent.score().has_mean()) return Invalid(agent.name(), " has no mean score");
  }
  return absl::OkStatus();
}

absl::Status CheckMeans(const v1::Report& report) {
  for (const v1::AgentSummary& agent : report.agents()) {
    for (const Metric& metric : Metrics()) {
      if (!metric.CheckHas(agent).ok()) continue;
      const double mean = metric.MeanOver(agent, agent.records_size());
      if (std::abs(metric.reported(agent) - mean) <= 1e-9 * (std::abs(mean) + 1e-6)) continue;
      return Invalid(agent.name(), " has a mean ", metric.name, " of ", metric.reported(agent),
                     ", but its records give ", mean);
    }
  }
  return absl::OkStatus();
}

}  // namespace xworld
