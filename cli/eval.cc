// xworld eval

#include <algorithm>
#include <array>
#include <filesystem>
#include <iostream>
#include <memory>

#include "base/status.h"
#include "base/utf8.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/run_flags.h"
#include "eval/run/plan.h"
#include "eval/run/suite.h"
#include "rpc/client/run_job.h"

namespace xworld::cli {
namespace {

struct Options : RunFlags {
  std::vector<std::string> sweep;  // Each is KEY=VALUE,VALUE...
  std::string suite;
  int64_t trained_steps = -1;
};

absl::Status Eval(const Options& options) {
  XW_ASSIGN_OR_RETURN(v1::EvaluationJob job, options.MakeJob());
  job.set_suite(AsUtf8(options.suite));
  for (const std::string& key : options.sweep) job.add_sweep(AsUtf8(key));
  if (options.trained_steps >= 0) job.mutable_plan()->set_trained_steps(options.trained_steps);
  const bool sweep = !options.sweep.empty();
  v1::SuiteReport all;
  all.set_suite(job.suite());
  const auto show = [&](const v1::Summary& summary) {
    if (!options.json && !sweep) {
      std::cout << (all.reports().empty() ? "" : "\n") << summary.text() << "\n" << std::flush;
    }
    *all.add_reports() = summary.report();
  };
  XW_ASSIGN_OR_RETURN(const v1::JobResult result, RunJob(job, options.server, show));
  if (options.json) {
    all.reports_size() == 1 && !sweep ? PrintJson(all.reports(0)) : PrintJson(all);
    return absl::OkStatus();
  }
  if (sweep) std::cout << result.text() << "\n";
  if (const std::filesystem::path out = options.out; !out.empty()) {
    std::cout << "See " << ((options.suite.empty() ? out : out / "*") / "report.html").string()
              << (sweep ? " for plots.\n" : " for plots and the worst episodes.\n");
  }
  return absl::OkStatus();
}

}  // namespace

Run DefineEval(Flags& flags) {
  const auto options = std::make_shared<Options>();
  options->agents = {"random", "throttle", "scripted"};
  options->episodes = 4096;
  options->AddWhatToPlay(flags);
  flags.AddRepeatable(
      {"--sweep", "KEY=VALUE,VALUE", "Play each value; with several keys, every combination"},
      options->sweep);
  flags.Add({"--episodes", "N", "Episodes for each agent"}, options->episodes, 1, kMaxEpisodes);
  flags.Add({"--suite", "NAME", absl::StrCat("Play the fixed episodes of ", kSuiteNames)},
            options->suite);
  flags.Add({"--trained-steps", "N", "Note how long the agents were trained, for aggregate"},
            options->trained_steps, 0, kMaxTrainedSteps);
  options->AddWhereToPlay(flags);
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
