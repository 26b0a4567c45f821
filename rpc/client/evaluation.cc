#include "rpc/client/evaluation.h"

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>
#include <unordered_map>

#include "agents/registry.h"
#include "base/progress.h"
#include "base/status.h"
#include "base/utf8.h"
#include "configs/loader.h"
#include "eval/report/report_files.h"
#include "eval/run/plan.h"
#include "eval/run/play.h"
#include "eval/run/run_folder.h"
#include "eval/run/suite.h"
#include "eval/stats/summary.h"
#include "rpc/client/remote_batch.h"

namespace xworld {
namespace {

using Agents = std::vector<std::unique_ptr<Agent>>;

// Plays those of one agent's episodes that `folder` does not have yet, and stores their replays.
absl::StatusOr<v1::Performance> Perform(const v1::Plan& plan, int index, Agent& agent,
                                        RemoteBatch& batch,
                                        const std::optional<RunFolder>& folder) {
  v1::Performance performance;
  std::vector<uint64_t> seeds;
  std::unordered_map<uint64_t, int> episode_of;
  for (const uint64_t seed : EvaluationSeeds(plan.seed(), plan.episodes())) {
    const int episode = performance.records_size();
    const auto stored = folder ? folder->Stored(index, episode) : std::nullopt;
    *performance.add_records() = stored.value_or(v1::EpisodeRecord());
    if (stored) continue;
    seeds.push_back(seed);
    episode_of[seed] = episode;
  }
  if (seeds.empty()) return performance;

  Progress progress(plan.agents(index).name(), static_cast<int>(seeds.size()));
  const auto on_ending = [&](int done) {
    progress.Show(done);
    if (!folder) return absl::OkStatus();
    XW_ASSIGN_OR_RETURN(const v1::Recordings recordings, batch.FetchReplays());
    for (const v1::Recordings::File& file : recordings.files()) {
      XW_RETURN_IF_ERROR(folder->Store(index, episode_of.at(file.episode_seed()), file.data()));
    }
    if (recordings.dropped() == 0) return absl::OkStatus();
    return absl::ResourceExhaustedError(
        "the replays under way do not fit the server's buffer; resume with a lower --num-envs");
  };
  const auto begin = std::chrono::steady_clock::now();
  XW_ASSIGN_OR_RETURN(const Played played, PlayEpisodes(batch, agent, seeds, on_ending));
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - begin;
  performance.set_steps_per_second(static_cast<double>(played.steps) / elapsed.count());
  for (size_t i = 0; i < seeds.size(); ++i) {
    *performance.mutable_records(episode_of[seeds[i]]) = played.episodes[i];
  }
  return performance;
}

absl::StatusOr<v1::Report> CarryOut(const v1::Plan& plan, const Agents& agents,
                                    const EvaluationOptions& options, const Endpoint& endpoint,
                                    ThreadPool& pool) {
  XW_ASSIGN_OR_RETURN(
      const std::unique_ptr<RemoteBatch> batch,
      RemoteBatch::Create(Connect(endpoint), plan.config(),
                          std::min(options.num_envs, plan.episodes()), v1::DISABLED));
  std::optional<RunFolder> folder;
  if (std::filesystem::path path = options.out; !path.empty()) {
    if (!options.suite.empty()) path /= plan.config_name();
    XW_ASSIGN_OR_RETURN(folder, RunFolder::Open(path, plan, options.resume));
    if (folder->Finished()) return ReadReport(path);
    XW_RETURN_IF_ERROR(batch->Record(kAllGames));
  }
  google::protobuf::RepeatedPtrField<v1::Performance> performances;
  for (int i = 0; i < std::ssize(agents); ++i) {
    XW_ASSIGN_OR_RETURN(*performances.Add(), Perform(plan, i, *agents[i], *batch, folder));
  }
  XW_ASSIGN_OR_RETURN(v1::Report report, MakeReport(plan, performances));
  report.set_simd_target(batch->spec().simd_target());
  if (folder) XW_RETURN_IF_ERROR(FinishRun(*folder, report, pool));
  return report;
}

absl::StatusOr<std::vector<v1::Plan>> Prepare(const EvaluationOptions& options, ThreadPool& pool,
                                              Agents& agents) {
  if (options.agents.empty()) return Invalid("--agent names no agent");
  if (options.resume && options.out.empty()) return Invalid("--resume needs the run's --out");
  v1::Plan wanted;
  XW_ASSIGN_OR_RETURN(const Config config, LoadConfig(options.config));
  *wanted.mutable_config() = WithoutPixels(config);
  wanted.set_config_name(AsUtf8(options.config));
  wanted.set_seed(options.seed);
  wanted.set_episodes(options.episodes);
  const v1::Spec spec = MakeSpec(wanted.config(), 1, v1::DISABLED);
  for (const std::string& name : options.agents) {
    XW_ASSIGN_OR_RETURN(agents.emplace_back(), MakeAgent(name, spec, pool));
    v1::Plan::Agent& planned = *wanted.add_agents();
    planned.set_name(AsUtf8(name));
    planned.set_fingerprint(agents.back()->Fingerprint());
    planned.set_sees_true_state(agents.back()->SeesTrueState());
  }
  if (!options.suite.empty() && !options.out.empty()) {
    const bool resumed =
        options.resume &&
        ReadPlan(std::filesystem::path(options.out) / kStandardSuite.presets[0]).ok();
    if (!resumed) XW_RETURN_IF_ERROR(CheckUnused(options.out));
  }
  return MakePlans(wanted, options.suite);
}

}  // namespace

absl::StatusOr<v1::SuiteReport> Evaluate(const EvaluationOptions& options,
                                         absl::FunctionRef<void(const v1::Report&)> show) {
  ThreadPool pool(AvailableCores());
  Agents agents;
  XW_ASSIGN_OR_RETURN(const std::vector<v1::Plan> plans, Prepare(options, pool, agents));
  XW_ASSIGN_OR_RETURN(const Dialled server, Dial(options.server));
  v1::SuiteReport all;
  all.set_suite(options.suite);
  for (const v1::Plan& plan : plans) {
    v1::Report& report = *all.add_reports();
    XW_ASSIGN_OR_RETURN(report, CarryOut(plan, agents, options, server.endpoint, pool));
    show(report);
    for (v1::AgentSummary& agent : *report.mutable_agents()) agent.clear_records();
  }
  return all;
}

}  // namespace xworld
