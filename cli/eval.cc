// xworld eval

#include <algorithm>
#include <array>
#include <chrono>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "agents/registry.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/tables.h"
#include "configs/loader.h"
#include "configs/status.h"
#include "configs/utf8.h"
#include "eval/play.h"
#include "eval/run_folder.h"
#include "eval/suite.h"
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
  std::string suite;
  std::string out;
  bool json = false;
};

// One config to play, and where to store its run.
struct Part {
  std::string config_name;
  Config config;
  std::filesystem::path out;
};

absl::StatusOr<v1::AgentSummary> Evaluate(Batch& batch, Agent& agent, const std::string& name,
                                          std::span<const uint64_t> seeds) {
  Progress progress(name, static_cast<int>(seeds.size()));
  const auto begin = std::chrono::steady_clock::now();
  XW_ASSIGN_OR_RETURN(const Played played,
                      PlayEpisodes(batch, agent, seeds, [&](int done) { progress.Show(done); }));
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - begin;
  v1::AgentSummary summary = Summarise(played.episodes);
  summary.set_name(AsUtf8(name));
  summary.set_steps_per_second(static_cast<double>(played.steps) / elapsed.count());
  return summary;
}

absl::StatusOr<v1::Report> PlayPart(const Part& part, const Options& options) {
  XW_ASSIGN_OR_RETURN(
      const std::unique_ptr<Batch> batch,
      RemoteBatch::Create(Connect(options.address), part.config,
                          std::min(options.num_envs, options.episodes), v1::DISABLED));
  // A misspelt name or a taken folder is refused before anything has been played.
  ThreadPool pool(AvailableCores());
  std::vector<std::unique_ptr<Agent>> agents;
  for (const std::string& name : options.agents) {
    XW_ASSIGN_OR_RETURN(agents.emplace_back(), MakeAgent(name, batch->spec(), pool));
  }
  if (!part.out.empty()) XW_RETURN_IF_ERROR(PrepareRunFolder(part.out));

  v1::Report report;
  *report.mutable_config() = part.config;
  report.set_config_name(AsUtf8(part.config_name));
  report.set_seed(options.seed);
  report.set_simd_target(batch->spec().simd_target());
  const std::vector<uint64_t> seeds = EvaluationSeeds(options.seed, options.episodes);
  for (int i = 0; i < std::ssize(agents); ++i) {
    XW_ASSIGN_OR_RETURN(*report.add_agents(),
                        Evaluate(*batch, *agents[i], options.agents[i], seeds));
    for (int earlier = 0; earlier < i; ++earlier) {
      XW_ASSIGN_OR_RETURN(*report.add_comparisons(),
                          Compare(report.agents(i), report.agents(earlier)));
    }
  }
  if (!options.json) PrintReport(report);
  if (!part.out.empty()) XW_RETURN_IF_ERROR(WriteRun(part.out, report));
  for (v1::AgentSummary& agent : *report.mutable_agents()) agent.clear_records();
  return report;
}

absl::Status Eval(Options options) {
  if (options.agents.empty()) return Invalid("--agent names no driver");
  std::vector<Part> parts = {{.config_name = options.config, .out = options.out}};
  if (!options.suite.empty()) {
    if (options.suite != kStandardSuite.name) {
      return Invalid("unknown suite '", options.suite, "'; there is ", kStandardSuite.name);
    }
    if (!options.out.empty()) XW_RETURN_IF_ERROR(PrepareRunFolder(options.out));
    options.seed = kStandardSuite.seed;
    options.episodes = kStandardSuite.episodes;
    parts.clear();
    for (const std::string_view preset : kStandardSuite.presets) {
      parts.push_back(
          {.config_name = std::string(preset),
           .out = options.out.empty() ? "" : std::filesystem::path(options.out) / preset});
    }
  }
  for (Part& part : parts) {
    XW_ASSIGN_OR_RETURN(part.config, LoadConfig(part.config_name));
    part.config.set_observation(Config::STATE);  // It is all that these drivers look at.
  }
  std::unique_ptr<Server> own_server;
  if (options.address.empty()) {
    XW_ASSIGN_OR_RETURN(own_server, Server::Start(kAnyLocalPort, {}));
    options.address = own_server->address();
  }

  v1::SuiteReport all;
  all.set_suite(options.suite);
  for (const Part& part : parts) {
    XW_ASSIGN_OR_RETURN(*all.add_reports(), PlayPart(part, options));
  }
  if (!options.json) {
    PrintIntervalNote();
  } else if (options.suite.empty()) {
    PrintJson(all.reports(0));
  } else {
    PrintJson(all);
  }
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
            options->num_envs, 1, kMaxStatesPerCall);
  flags.Add({"--address", "HOST:PORT", "Use this running server instead of starting one"},
            options->address);
  flags.Add({"--suite", "NAME", absl::StrCat("Play the fixed episodes of ", kStandardSuite.name)},
            options->suite);
  flags.Add({"--out", "DIR", "Store the report and each episode's result in this new folder"},
            options->out);
  flags.Add({"--json", "", "Print JSON instead of a table"}, options->json);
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
