// xworld eval

#include <algorithm>
#include <array>
#include <chrono>
#include <filesystem>
#include <iostream>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "agents/registry.h"
#include "cli/command.h"
#include "cli/dial.h"
#include "cli/media/progress.h"
#include "cli/output.h"
#include "configs/loader.h"
#include "configs/status.h"
#include "configs/utf8.h"
#include "eval/plan.h"
#include "eval/play.h"
#include "eval/run_folder.h"
#include "eval/suite.h"
#include "eval/summary.h"
#include "eval/tables.h"
#include "rpc/remote_batch.h"

namespace xworld::cli {
namespace {

struct Options {
  std::vector<std::string> agents = {"random", "throttle", "scripted"};
  std::string config = "normal";
  int episodes = 4096;
  uint64_t seed = 0;
  int num_envs = 1024;
  ServerFlags server;
  std::string suite;
  std::string out;
  bool resume = false;
  bool json = false;
};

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
                                    const Options& options, const Endpoint& endpoint,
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
  if (folder) XW_RETURN_IF_ERROR(folder->Finish(report, pool));
  return report;
}

absl::StatusOr<std::vector<v1::Plan>> Prepare(const Options& options, ThreadPool& pool,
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

absl::Status Eval(const Options& options) {
  ThreadPool pool(AvailableCores());
  Agents agents;
  XW_ASSIGN_OR_RETURN(const std::vector<v1::Plan> plans, Prepare(options, pool, agents));
  XW_ASSIGN_OR_RETURN(const Dialled server, Dial(options.server));
  v1::SuiteReport all;
  all.set_suite(options.suite);
  for (const v1::Plan& plan : plans) {
    v1::Report& report = *all.add_reports();
    XW_ASSIGN_OR_RETURN(report, CarryOut(plan, agents, options, server.endpoint, pool));
    if (!options.json) std::cout << AsText(report) << std::flush;
    for (v1::AgentSummary& agent : *report.mutable_agents()) agent.clear_records();
  }
  if (options.json) {
    options.suite.empty() ? PrintJson(all.reports(0)) : PrintJson(all);
    return absl::OkStatus();
  }
  std::cout << kIntervalNote << "\n";
  if (!options.out.empty()) {
    const std::filesystem::path out = options.out;
    std::cout << "See " << ((options.suite.empty() ? out : out / "*") / "report.html").string()
              << " for plots and the worst episodes.\n";
  }
  return absl::OkStatus();
}

}  // namespace

Run DefineEval(Flags& flags) {
  const auto options = std::make_shared<Options>();
  flags.Add({"--agent", "NAME[,NAME]", "Weights files, or the agents " + AgentNames()},
            options->agents);
  flags.AddConfig(options->config);
  flags.Add({"--episodes", "N", "Episodes for each agent"}, options->episodes, 1, kMaxEpisodes);
  flags.Add({"--seed", "S", "Chooses the list of episodes"}, options->seed);
  flags.Add({"--num-envs", "N", "Games at a time; the scores do not depend on it"},
            options->num_envs, 1, kMaxStatesPerCall);
  flags.Add({"--suite", "NAME", absl::StrCat("Play the fixed episodes of ", kStandardSuite.name)},
            options->suite);
  flags.Add({"--out", "DIR", "Store the report and every episode's replay in this new folder"},
            options->out);
  flags.Add({"--resume", "", "Go on with the interrupted run in --out"}, options->resume);
  options->server.AddTo(flags, "Use this running server instead of starting one");
  flags.AddJson(options->json);
  const std::array fixed_by_suite = {flags.Given("--config"), flags.Given("--episodes"),
                                     flags.Given("--seed")};
  return [options, fixed_by_suite] {
    if (!options->suite.empty() &&
        std::ranges::any_of(fixed_by_suite, [](const auto& given) { return given(); })) {
      return Invalid("a suite fixes the config, the episodes and the seed; leave those flags out");
    }
    return Eval(*options);
  };
}

}  // namespace xworld::cli
