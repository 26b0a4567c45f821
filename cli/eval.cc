// xworld eval

#include <algorithm>
#include <array>
#include <filesystem>
#include <iostream>
#include <memory>
#include <string>

#include "agents/registry.h"
#include "base/status.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/server_flags.h"
#include "eval/report/tables.h"
#include "eval/run/plan.h"
#include "eval/run/suite.h"
#include "rpc/client/evaluation.h"

namespace xworld::cli {
namespace {

struct Options : EvaluationOptions {
  bool json = false;
};

absl::Status Eval(const Options& options) {
  const auto show = [&options](const v1::Report& report) {
    if (!options.json) std::cout << AsText(report) << std::flush;
  };
  XW_ASSIGN_OR_RETURN(const v1::SuiteReport all, Evaluate(options, show));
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
  flags.Add({"--agent", "NAME[,NAME]", ".xww or .onnx files, or the agents " + AgentNames()},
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
  AddServerFlags(flags, options->server, "Use this running server instead of starting one");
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
