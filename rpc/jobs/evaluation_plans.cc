#include "rpc/jobs/evaluation_plans.h"

#include <map>
#include <set>

#include "agents/registry.h"
#include "base/json.h"
#include "base/status.h"
#include "base/table.h"
#include "configs/loader.h"
#include "env/batch/spec.h"
#include "env/batch/state.h"
#include "eval/run/plan.h"
#include "eval/run/run_folder.h"
#include "eval/run/scenario.h"
#include "eval/run/sweep.h"
#include "rpc/host/hosted_agent.h"

namespace xworld {
namespace {

// With more, a report.json could be too large to read again, or a summary to send.
constexpr int64_t kMaxKeptRecords = 2'000'000;
constexpr int64_t kMaxCsvNameBytes = 256 << 20;

absl::Status CheckWhoPlays(const v1::EvaluationJob& job) {
  const int planned = job.plan().agents_size();
  if (job.client_plays() && (planned != 1 || job.tournament())) {
    return Invalid("a client can play the episodes of only one agent, and no races");
  }
  if (job.agents().empty() && job.plan().temperature() != 0) {
    return Invalid("a temperature is for an agent, since a policy in the client draws for itself");
  }
  if (job.agents_size() == planned || (job.client_plays() && job.agents().empty())) {
    return absl::OkStatus();
  }
  return Invalid("the plan names ", planned, " agents, but the job has ", job.agents_size());
}

absl::Status CheckFitsFiles(const v1::Plan& plan) {
  // Half the limit leaves room for what a sweep's point and the agents' fingerprints add.
  XW_RETURN_IF_ERROR(
      CheckRange("the plan's size", ToJson(plan).size(), 0, kMaxPlanMebibytes << 19));
  const int64_t rows = CsvRowCount(plan);
  if (rows > kMaxKeptRecords) {
    return Invalid("a run can keep ", Grouped(kMaxKeptRecords),
                   " records of all agents or players together, but this one has ",
                   Grouped(static_cast<double>(rows)));
  }
  return CheckRange("the bytes of names in the CSV", rows * LongestName(plan), 0, kMaxCsvNameBytes);
}

// Checks the agents against the plan's config, and gives that the observation which they need.
absl::Status DescribeAgents(const v1::EvaluationJob& job, Host& host, v1::Plan& plan) {
  Config& config = *plan.mutable_config();
  const v1::Spec spec = MakeSpec(ReadAs(config, Config::BOTH), 1, v1::DISABLED);
  for (int i = 0; i < job.agents_size(); ++i) {
    v1::Plan::Agent& planned = *plan.mutable_agents(i);
    const absl::StatusOr<HostedAgent> hosted = MakeAgent(job.agents(i), spec, host);
    XW_RETURN_IF_ERROR(job.agents(i).has_file() ? Within(planned.name(), hosted.status())
                                                : hosted.status());
    const Agent& agent = *hosted->agent;
    planned.set_fingerprint(agent.Fingerprint());
    planned.set_sees_true_state(agent.SeesTrueState());
    const bool pixels = HasPixels(agent.Sees()) || HasPixels(config.observation());
    const Config::Observation mixed = pixels ? Config::BOTH : Config::STATE;
    config.set_observation(i == 0 || agent.Sees() == config.observation() ? agent.Sees() : mixed);
  }
  return absl::OkStatus();
}

// `wanted` is a plan whose config has only the keys that the user gave.
absl::StatusOr<std::vector<v1::Plan>> ScenarioPlans(const v1::EvaluationJob& job, v1::Plan wanted,
                                                    Host& host) {
  if (!job.suite().empty() || !job.sweep().empty()) {
    return Invalid("scenarios can have no suite and no sweep");
  }
  const Config given = wanted.config();
  XW_ASSIGN_OR_RETURN(const std::vector<v1::Plan> alone, MakePlans(std::move(wanted), ""));
  constexpr int64_t kStateBytes = 32 << 10;
  const auto each = static_cast<int64_t>(2 * alone[0].SpaceUsedLong() + kStateBytes);
  XW_ASSIGN_OR_RETURN(
      const Quota::Share memory,
      host.Reserve({.replayed_frames = kMaxFramesLimit, .bytes = job.scenarios_size() * each}));
  XW_ASSIGN_OR_RETURN(std::vector<v1::Scenario> scenarios, MakeScenarios(job.scenarios(), given));
  std::vector<v1::Plan> plans(scenarios.size(), alone[0]);
  for (size_t i = 0; i < plans.size(); ++i) {
    plans[i].set_allocated_config(scenarios[i].mutable_state()->release_config());
    *plans[i].mutable_scenario() = std::move(scenarios[i]);
  }
  return plans;
}

// Returns all the keys that an agent may be unfit for.
std::string BatchKeys(const Config& config) {
  return ConfigOf(RecipeOf(DefaultConfig()), config).SerializeAsString();
}

}  // namespace

absl::StatusOr<std::vector<v1::Plan>> PlanEvaluation(const v1::EvaluationJob& job, Host& host) {
  if (job.resume() && job.out().empty()) return Invalid("a run can resume only with its folder");
  XW_RETURN_IF_ERROR(CheckRange("num_envs", job.num_envs(), 0, kMaxBatchGames));
  XW_RETURN_IF_ERROR(CheckWhoPlays(job));
  v1::Plan wanted = job.plan();
  wanted.clear_point();
  wanted.clear_suite();
  wanted.clear_scenario();
  wanted.clear_format_version();
  // A sweep copies it for each point.
  XW_ASSIGN_OR_RETURN(
      const Quota::Share copies,
      host.Reserve(
          {.bytes = job.sweep().empty()
                        ? 0
                        : kMaxSweepPoints * 4 * static_cast<int64_t>(wanted.SpaceUsedLong())}));
  XW_ASSIGN_OR_RETURN(*wanted.mutable_config(), MergeConfigs(job.config_texts(), wanted.config()));
  std::vector<v1::Plan> plans;
  if (job.tournament()) {
    if (!job.suite().empty() || !job.sweep().empty() || !job.scenarios().empty() ||
        wanted.has_temperature()) {
      return Invalid(
          "a tournament can have no suite and no sweep, and no scenarios or temperature");
    }
    XW_ASSIGN_OR_RETURN(plans.emplace_back(), MakeTournament(wanted));
  } else {
    XW_ASSIGN_OR_RETURN(plans, job.scenarios().empty() ? MakePlans(wanted, job.suite())
                                                       : ScenarioPlans(job, wanted, host));
  }
  if (!job.sweep().empty()) {
    if (!job.suite().empty()) return Invalid("a suite fixes its configs, so it cannot be swept");
    XW_ASSIGN_OR_RETURN(plans, SweepPlans(plans[0], job.sweep()));
  }
  if (!job.out().empty() || job.send_records()) XW_RETURN_IF_ERROR(CheckFitsFiles(plans[0]));
  if (job.agents().empty()) {
    for (v1::Plan& plan : plans) {
      v1::Plan::Agent& policy = *plan.mutable_agents(0);
      if (IsBuiltInAgent(policy.name())) policy.set_fingerprint(kNamesakeFingerprint);
    }
    return plans;
  }
  std::map<std::string, const v1::Plan*> described;
  std::set<std::string> configs;
  for (v1::Plan& plan : plans) {
    const auto [alike, is_new] = described.emplace(BatchKeys(plan.config()), &plan);
    if (is_new) XW_RETURN_IF_ERROR(DescribeAgents(job, host, plan));
    *plan.mutable_agents() = alike->second->agents();
    plan.mutable_config()->set_observation(alike->second->config().observation());
    if (job.sweep().empty() || configs.insert(plan.config().SerializeAsString()).second) continue;
    return Invalid("an agent chooses its own observation, so the sweep would play ", PartName(plan),
                   " twice");
  }
  return plans;
}

}  // namespace xworld
