#include "rpc/client/evaluation.h"

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>
#include <unordered_map>

#include "absl/strings/str_join.h"
#include "agents/registry.h"
#include "base/progress.h"
#include "base/status.h"
#include "base/utf8.h"
#include "configs/loader.h"
#include "eval/report/report_files.h"
#include "eval/run/plan.h"
#include "eval/run/run_folder.h"
#include "eval/stats/summary.h"
#include "rpc/client/remote_batch.h"

namespace xworld {
namespace {

using Agents = google::protobuf::RepeatedPtrField<v1::Agent>;

// Plays those of one agent's episodes that `folder` does not have yet, and stores their replays.
absl::StatusOr<v1::Performance> Perform(const v1::Plan& plan, int index, const v1::Agent& agent,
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
  const auto begin = std::chrono::steady_clock::now();
  XW_RETURN_IF_ERROR(batch.StartList(seeds, agent));
  int64_t steps = 0;
  for (int ended = 0; ended < std::ssize(seeds); progress.Show(ended)) {
    XW_ASSIGN_OR_RETURN(const v1::Results results, batch.PlayList());
    for (const v1::Recordings::File& file : results.recordings().files()) {
      if (folder) {
        XW_RETURN_IF_ERROR(folder->Store(index, episode_of.at(file.episode_seed()), file.data()));
      }
    }
    if (results.recordings().dropped() > 0) {
      return absl::ResourceExhaustedError(
          "the replays under way do not fit the server's buffer; resume with a lower --num-envs");
    }
    for (const v1::EpisodeRecord& record : results.progress().ended()) {
      *performance.mutable_records(episode_of.at(record.episode_seed())) = record;
    }
    ended += results.progress().ended_size();
    steps += results.progress().steps();
  }
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - begin;
  performance.set_steps_per_second(static_cast<double>(steps) / elapsed.count());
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
    if (const std::string name = PartName(plan); !name.empty()) path /= name;
    XW_ASSIGN_OR_RETURN(folder, RunFolder::Open(path, plan, options.resume));
    if (folder->Finished()) return ReadReport(path);
    XW_RETURN_IF_ERROR(batch->Record(kAllGames));
  }
  google::protobuf::RepeatedPtrField<v1::Performance> performances;
  for (int i = 0; i < agents.size(); ++i) {
    XW_ASSIGN_OR_RETURN(*performances.Add(), Perform(plan, i, agents[i], *batch, folder));
  }
  XW_ASSIGN_OR_RETURN(v1::Report report, MakeReport(plan, performances));
  report.set_simd_target(batch->spec().simd_target());
  if (folder) XW_RETURN_IF_ERROR(FinishRun(*folder, report, pool));
  return report;
}

absl::StatusOr<v1::PlanEvaluationRequest> Prepare(const EvaluationOptions& options) {
  if (options.agents.empty()) return Invalid("--agent names no agent");
  if (options.resume && options.out.empty()) return Invalid("--resume needs the run's --out");
  v1::PlanEvaluationRequest request;
  request.set_suite(AsUtf8(options.suite));
  v1::Plan& wanted = *request.mutable_plan();
  XW_ASSIGN_OR_RETURN(*wanted.mutable_config(), LoadConfig(options.config));
  for (const std::string& setting : options.settings) {
    XW_RETURN_IF_ERROR(ApplySetting(AsUtf8(setting), *wanted.mutable_config()));
  }
  for (const std::string& key : options.sweep) request.add_sweep(AsUtf8(key));
  wanted.set_config_name(
      AsUtf8(absl::StrCat(options.config, options.settings.empty() ? "" : " with ",
                          absl::StrJoin(options.settings, ", "))));
  if (options.trained_steps) wanted.set_trained_steps(*options.trained_steps);
  wanted.set_seed(options.seed);
  wanted.set_episodes(options.episodes);
  for (const std::string& name : options.agents) {
    XW_ASSIGN_OR_RETURN(const std::optional<std::string> file, ReadAgentFile(name));
    file ? request.add_agents()->set_file(*file) : request.add_agents()->set_name(AsUtf8(name));
    wanted.add_agents()->set_name(AsUtf8(name));
  }
  return request;
}

// Of the folder that holds the parts of a suite or a sweep.
absl::Status CheckRoot(const EvaluationOptions& options, const v1::Evaluation& evaluation) {
  const std::filesystem::path root = options.out;
  const auto begun = [&root](const v1::Evaluation::Part& part) {
    return ReadPlan(root / PartName(part.plan())).ok();
  };
  if (root.empty() || PartName(evaluation.parts(0).plan()).empty() ||
      (options.resume && std::ranges::any_of(evaluation.parts(), begun))) {
    return absl::OkStatus();
  }
  return CheckUnused(root);
}

}  // namespace

absl::StatusOr<v1::SuiteReport> Evaluate(const EvaluationOptions& options,
                                         absl::FunctionRef<void(const v1::Report&)> show) {
  ThreadPool pool(AvailableCores());
  v1::Request request;
  XW_ASSIGN_OR_RETURN(*request.mutable_plan_evaluation(), Prepare(options));
  const Agents& agents = request.plan_evaluation().agents();
  XW_ASSIGN_OR_RETURN(const Dialled server, Dial(options.server));
  XW_ASSIGN_OR_RETURN(const v1::Response planned, Connect(server.endpoint)->Call(request));
  XW_RETURN_IF_ERROR(CheckRoot(options, planned.evaluation()));
  v1::SuiteReport all;
  all.set_suite(options.suite);
  for (const v1::Evaluation::Part& part : planned.evaluation().parts()) {
    v1::Report& report = *all.add_reports();
    XW_ASSIGN_OR_RETURN(report, CarryOut(part.plan(), agents, options, server.endpoint, pool));
    show(report);
    for (v1::AgentSummary& agent : *report.mutable_agents()) agent.clear_records();
  }
  return all;
}

}  // namespace xworld
