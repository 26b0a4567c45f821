// xworld eval

#include <algorithm>
#include <array>
#include <filesystem>
#include <iostream>
#include <memory>
#include <string>

#include "base/status.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/run_flags.h"
#include "eval/report/overview.h"
#include "eval/report/report_files.h"
#include "eval/report/tables.h"
#include "eval/run/plan.h"
#include "eval/run/suite.h"
#include "rpc/client/evaluation.h"

namespace xworld::cli {
namespace {

struct Options : EvaluationOptions {
  int64_t steps = -1;  // Of training.
  bool json = false;
};

absl::Status Eval(const Options& options) {
  const std::filesystem::path out = options.out;
  const bool sweep = !options.sweep.empty();
  const auto show = [&](const v1::Report& report) {
    if (!options.json && !sweep) std::cout << AsText(report) << std::flush;
  };
  XW_ASSIGN_OR_RETURN(const v1::SuiteReport all, Evaluate(options, show));
  if (sweep) {
    XW_ASSIGN_OR_RETURN(const Overview overview, SweepOverview(all.reports()));
    if (!options.json) std::cout << overview.text;
    if (!out.empty()) XW_RETURN_IF_ERROR(WriteFiles(out, overview.files));
  }
  if (options.json) {
    options.suite.empty() && !sweep ? PrintJson(all.reports(0)) : PrintJson(all);
    return absl::OkStatus();
  }
  std::cout << kIntervalNote << "\n";
  if (!out.empty()) {
    std::cout << "See " << ((options.suite.empty() ? out : out / "*") / "report.html").string()
              << (sweep ? " for plots.\n" : " for plots and the worst episodes.\n");
  }
  return absl::OkStatus();
}

}  // namespace

Run DefineEval(Flags& flags) {
  const auto options = std::make_shared<Options>();
  AddWhatToPlay(flags, *options);
  flags.AddRepeatable(
      {"--sweep", "KEY=VALUE,VALUE", "Play each value; with several keys, every combination"},
      options->sweep);
  flags.Add({"--episodes", "N", "Episodes for each agent"}, options->episodes, 1, kMaxEpisodes);
  flags.Add({"--suite", "NAME", absl::StrCat("Play the fixed episodes of ", kSuiteNames)},
            options->suite);
  flags.Add({"--trained-steps", "N", "Note how long the agents were trained, for aggregate"},
            options->steps, 0, kMaxTrainedSteps);
  AddWhereToPlay(flags, *options);
  flags.AddJson(options->json);
  const std::array fixed_by_suite = {flags.Given("--config"), flags.Given("--episodes"),
                                     flags.Given("--seed")};
  return [options, fixed_by_suite] {
    if (!options->suite.empty() &&
        std::ranges::any_of(fixed_by_suite, [](const auto& given) { return given(); })) {
      return Invalid("a suite fixes the config, the episodes and the seed; leave those flags out");
    }
    if (options->steps >= 0) options->trained_steps = options->steps;
    return Eval(*options);
  };
}

}  // namespace xworld::cli
