// xworld train

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <memory>

#include "base/status.h"
#include "base/utf8.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/server_flags.h"
#include "configs/loader.h"
#include "eval/run/scenario.h"
#include "eval/run/suite.h"
#include "eval/run/training_folder.h"
#include "rpc/client/run_job.h"
#include "rpc/host/hosted_agent.h"

namespace xworld::cli {
namespace {

struct Options {
  std::string config;
  std::vector<std::string> mix;
  std::vector<std::string> scenarios;
  std::vector<std::string> settings;
  std::vector<std::string> sweep;
  std::string steps = "15M";
  uint64_t seed = 0;
  int seeds = 0;
  int checkpoints = 4;
  std::string suite;
  std::string start;
  std::vector<std::string> opponents;
  std::string out;
  bool resume = false;
  ServerChoice server;
  bool json = false;
};

absl::Status ReadNamedAgent(const std::string& name, v1::TrainingJob::NamedAgent& named) {
  named.set_name(AsUtf8(name));
  XW_ASSIGN_OR_RETURN(*named.mutable_agent(), ReadAgent(name));
  return absl::OkStatus();
}

// A run without a folder would be lost, so it gets the first of these that is free.
std::string NewFolder() {
  std::error_code ignored;
  for (int number = 1;; ++number) {
    std::string folder = absl::StrCat("runs/train-", number);
    if (!std::filesystem::exists(folder, ignored)) return folder;
  }
}

absl::Status FillJob(const Options& options, v1::TrainingJob& job) {
  if (!options.config.empty() && !options.mix.empty()) {
    return Invalid("give --config or --mix, not both");
  }
  if (options.resume && options.out.empty()) return Invalid("--resume needs the run's --out");
  for (const std::string& config :
       options.config.empty() ? options.mix : std::vector{options.config}) {
    v1::TrainingJob::World& world = *job.add_worlds();
    world.set_name(AsUtf8(config));
    XW_ASSIGN_OR_RETURN(*world.mutable_config(), ReadConfig(config));
  }
  if (!options.scenarios.empty()) {
    v1::TrainingJob::World& world =
        options.config.empty() ? *job.add_worlds() : *job.mutable_worlds(0);
    world.set_name("scenarios");
    XW_ASSIGN_OR_RETURN(*world.mutable_scenarios(), ReadScenarios(options.scenarios));
  }
  for (const std::string& setting : options.settings) job.add_settings(AsUtf8(setting));
  for (const std::string& key : options.sweep) job.add_sweep(AsUtf8(key));
  job.set_steps(AsUtf8(options.steps));
  job.set_seed(options.seed);
  if (options.seeds > 0) job.set_seeds(options.seeds);
  job.set_checkpoints(options.checkpoints);
  job.set_suite(AsUtf8(options.suite));
  if (!options.start.empty()) {
    XW_RETURN_IF_ERROR(ReadNamedAgent(options.start, *job.mutable_start()));
  }
  for (const std::string& name : options.opponents) {
    XW_RETURN_IF_ERROR(ReadNamedAgent(name, *job.add_opponents()));
  }
  job.set_out(options.out.empty() ? NewFolder() : options.out);
  job.set_resume(options.resume);
  return absl::OkStatus();
}

absl::Status Train(const Options& options) {
  v1::StartJobRequest request;
  XW_RETURN_IF_ERROR(FillJob(options, *request.mutable_training()));
  v1::TrainingRuns all;
  const auto keep = [&](const v1::JobUpdate& update) {
    for (const v1::TrainingRun& finished : update.trained()) {
      v1::TrainingRun& run = *all.add_runs() = finished;
      run.clear_curve();
      run.clear_weights();
    }
  };
  XW_ASSIGN_OR_RETURN(const v1::JobResult result, RunJob(request, options.server, keep));
  std::ranges::sort(*all.mutable_runs(), {}, &v1::TrainingRun::number);
  const std::filesystem::path out = request.training().out();
  if (options.json) {
    std::cout << ToJson(all, Quotes::kWhereNeeded);
  } else {
    std::cout << result.text() << "\n";
    if (all.runs_size() == 1) std::cout << "The policy is " << all.runs(0).policy() << ". ";
    std::cout << "See " << (out / "report.html").string() << " for the learning curves.\n";
  }
  const auto failed =
      std::ranges::count_if(all.runs(), [](const auto& run) { return !run.diverged().empty(); });
  if (failed == 0) return absl::OkStatus();
  return absl::AbortedError(absl::StrCat(failed, " of ", all.runs_size(), " runs diverged"));
}

}  // namespace

Run DefineTrain(Flags& flags) {
  const auto options = std::make_shared<Options>();
  flags.AddConfig(options->config);
  flags.Add({"--mix", "CONFIG,CONFIG",
             "Several configs that share the games; by default storm,storm,storm,normal"},
            options->mix);
  flags.AddRepeatable(
      {"--scenario", "PATH", "Start from these, as eval does; they are one world of a --mix"},
      options->scenarios);
  flags.AddRepeatable({"--set", "KEY=VALUE", "Change a key of the config, or a learner.KEY"},
                      options->settings);
  flags.Add({"--steps", "N", "How long to train, such as 50M or 5e7"}, options->steps);
  flags.Add({"--seed", "S", "Fixes every byte of the policy"}, options->seed);
  flags.Add({"--seeds", "N", "Make this many runs, from --seed on"}, options->seeds, 1,
            kMaxTrainingRuns);
  flags.AddRepeatable(
      {"--sweep", "KEY=VALUE,VALUE", "Train with each value; with several keys, every combination"},
      options->sweep);
  flags.Add({"--start", "AGENT", "Go on from an .xww file, or from trained or racer"},
            options->start);
  flags.Add(
      {"--opponents", "AGENT[,AGENT]", "Learn to race these; self is the run's earlier policies"},
      options->opponents);
  flags.Add({"--checkpoints", "N", "Keep and score this many policies, and an early one"},
            options->checkpoints, 1, 100);
  flags.Add({"--suite", "NAME", absl::StrCat("Score each checkpoint on ", kSuiteNames)},
            options->suite);
  flags.Add({"--out", "DIR", "A new folder for the run; by default runs/train-N"}, options->out);
  flags.Add({"--resume", "", "Go on with the interrupted run in --out"}, options->resume);
  AddServerFlags(flags, options->server, "Use this running server instead of starting one");
  flags.AddJson(options->json);
  return [options] { return Train(*options); };
}

}  // namespace xworld::cli
