// xworld eval

#include <algorithm>
#include <chrono>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "agents/registry.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "configs/loader.h"
#include "configs/status.h"
#include "eval/play.h"
#include "eval/summary.h"
#include "rpc/remote_batch.h"
#include "rpc/server.h"

namespace xworld::cli {
namespace {

struct Options {
  std::vector<std::string> agents = {"random", "throttle", "scripted"};
  std::string config = "normal";
  int episodes = 4096;
  uint64_t seed = 0;
  int num_envs = 1024;
  std::string address;
  bool json = false;
};

void PrintReport(const v1::Report& report, const Options& options) {
  std::cout << absl::StrFormat("%s episodes each of %s, seed %d, through gRPC on %s\n\n",
                               Grouped(options.episodes), options.config, report.seed(),
                               report.simd_target());
  std::vector<std::vector<std::string>> rows = {{"agent", "mean", "IQM", "median", "max",
                                                 "time_limit", "rival", "meteor", "edge", "hole",
                                                 "steps/s"}};
  for (const v1::AgentSummary& agent : report.agents()) {
    const auto share = [&](int count) {
      return absl::StrFormat("%.1f%%", 100.0 * count / agent.episodes());
    };
    const v1::ScoreSummary& score = agent.score();
    const v1::EndingCounts& endings = agent.endings();
    rows.push_back({agent.name(), Grouped(score.mean()), Grouped(score.iqm()),
                    Grouped(score.median()), Grouped(score.max()), share(endings.time_limit()),
                    share(endings.rival()), share(endings.meteor()), share(endings.edge()),
                    share(endings.hole()), Grouped(agent.steps_per_second())});
  }
  PrintTable(rows);
}

absl::StatusOr<v1::AgentSummary> Evaluate(Batch& batch, Agent& agent, const std::string& name,
                                          std::span<const uint64_t> seeds) {
  Progress progress(name, static_cast<int>(seeds.size()));
  const auto begin = std::chrono::steady_clock::now();
  XW_ASSIGN_OR_RETURN(const Played played,
                      PlayEpisodes(batch, agent, seeds, [&](int done) { progress.Show(done); }));
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - begin;
  v1::AgentSummary summary = Summarise(played.episodes);
  summary.set_name(name);
  summary.set_steps_per_second(static_cast<double>(played.steps) / elapsed.count());
  return summary;
}

absl::Status Eval(const Options& options) {
  XW_ASSIGN_OR_RETURN(Config config, LoadConfig(options.config));
  config.set_observation(Config::STATE);  // It is all that these drivers look at.
  std::unique_ptr<Server> own_server;
  if (options.address.empty()) {
    XW_ASSIGN_OR_RETURN(own_server, Server::Start(kAnyLocalPort, {}));
  }
  XW_ASSIGN_OR_RETURN(
      const std::unique_ptr<Batch> batch,
      RemoteBatch::Create(Connect(own_server ? own_server->address() : options.address), config,
                          std::min(options.num_envs, options.episodes), v1::DISABLED));
  ThreadPool pool(AvailableCores());
  // A misspelt name is refused before any other agent has played.
  std::vector<std::unique_ptr<Agent>> agents;
  for (const std::string& name : options.agents) {
    XW_ASSIGN_OR_RETURN(agents.emplace_back(), MakeAgent(name, batch->spec(), pool));
  }

  v1::Report report;
  *report.mutable_config() = config;
  report.set_seed(options.seed);
  report.set_simd_target(batch->spec().simd_target());
  const std::vector<uint64_t> seeds = EvaluationSeeds(options.seed, options.episodes);
  for (size_t i = 0; i < agents.size(); ++i) {
    XW_ASSIGN_OR_RETURN(*report.add_agents(),
                        Evaluate(*batch, *agents[i], options.agents[i], seeds));
  }
  options.json ? PrintJson(report) : PrintReport(report, options);
  return absl::OkStatus();
}

}  // namespace

Run DefineEval(Flags& flags) {
  const auto options = std::make_shared<Options>();
  flags.Add({"--agent", "NAME[,NAME]", "Weights files, or the drivers " + AgentNames()},
            options->agents);
  flags.Add({"--config", "CONFIG", "A .json or .textproto file, or a preset: " + PresetNames()},
            options->config);
  flags.Add({"--episodes", "N", "Episodes for each driver"}, options->episodes, 1, kMaxEpisodes);
  flags.Add({"--seed", "S", "Chooses the list of episodes"}, options->seed);
  flags.Add({"--num-envs", "N", "Games at a time; the scores do not depend on it"},
            options->num_envs, 1, kMaxBatchGames);
  flags.Add({"--address", "HOST:PORT", "Use this running server instead of starting one"},
            options->address);
  flags.Add({"--json", "", "Print JSON instead of a table"}, options->json);
  return [options] { return Eval(*options); };
}

}  // namespace xworld::cli
