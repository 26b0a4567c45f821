// xworld eval

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <iostream>
#include <memory>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "agents/decide.h"
#include "base/status.h"
#include "base/utf8.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/run_flags.h"
#include "eval/run/metrics.h"
#include "eval/run/plan.h"
#include "eval/run/scenario.h"
#include "eval/run/suite.h"
#include "eval/run/sweep.h"
#include "rpc/client/run_job.h"

namespace xworld::cli {
namespace {

struct Options : RunFlags {
  std::vector<std::string> sweep;  // Each is KEY=VALUE,VALUE...
  std::vector<std::string> scenarios;
  std::vector<std::string> fail_below;  // Each is METRIC=VALUE, as in `fail_above`.
  std::vector<std::string> fail_above;
  std::string suite;
  double temperature = 0;
  int64_t trained_steps = -1;
};

// A mean that no agent may pass on any task.
struct Limit {
  Metric metric;
  double value;
  bool is_lowest;
};

absl::Status AddLimits(const std::vector<std::string>& texts, bool is_lowest,
                       std::vector<Limit>& limits) {
  for (const std::string& text : texts) {
    const std::pair<std::string, std::string> given = absl::StrSplit(text, absl::MaxSplits('=', 1));
    XW_ASSIGN_OR_RETURN(const Metric metric, FindMetric(absl::StripAsciiWhitespace(given.first)));
    double value = 0;
    if (given.first.empty() || !absl::SimpleAtod(given.second, &value) || !std::isfinite(value)) {
      return Invalid("a limit is METRIC=VALUE, such as survival=0.95, not '", text, "'");
    }
    if (metric.kind == Metric::Kind::kShare) {
      XW_RETURN_IF_ERROR(CheckRange(metric.name, value, 0, 1));
    }
    limits.push_back({metric, value, is_lowest});
  }
  return absl::OkStatus();
}

absl::Status CheckLimits(const std::vector<Limit>& limits, const v1::SuiteReport& all) {
  std::string failures;
  for (const v1::Report& report : all.reports()) {
    for (const v1::AgentSummary& agent : report.agents()) {
      for (const auto& [metric, value, is_lowest] : limits) {
        const double mean = metric.reported(agent);
        if (is_lowest ? mean >= value : mean <= value) continue;
        absl::StrAppend(&failures, "\n  ", Printable(agent.name()), " on ", ConfigName(report),
                        ": ", metric.name, " is ", mean, is_lowest ? ", below " : ", above ",
                        value);
      }
    }
  }
  return failures.empty() ? absl::OkStatus()
                          : Invalid("the run is whole, but fails its limits:", failures);
}

absl::Status Eval(const Options& options) {
  std::vector<Limit> limits;
  XW_RETURN_IF_ERROR(Within("--fail-below", AddLimits(options.fail_below, true, limits)));
  XW_RETURN_IF_ERROR(Within("--fail-above", AddLimits(options.fail_above, false, limits)));
  XW_ASSIGN_OR_RETURN(v1::StartJobRequest request, options.MakeRequest());
  v1::EvaluationJob& job = *request.mutable_evaluation();
  XW_ASSIGN_OR_RETURN(*job.mutable_scenarios(), ReadScenarios(options.scenarios));
  job.set_suite(AsUtf8(options.suite));
  for (const std::string& key : options.sweep) job.add_sweep(AsUtf8(key));
  if (options.trained_steps >= 0) job.mutable_plan()->set_trained_steps(options.trained_steps);
  job.mutable_plan()->set_temperature(static_cast<float>(options.temperature));
  const bool summed_up = !options.sweep.empty() || !options.scenarios.empty();
  v1::SuiteReport all;
  all.set_suite(job.suite());
  const auto show = [&](const v1::JobUpdate& update) {
    for (const v1::Summary& summary : update.summaries()) {
      if (!options.json && !summed_up) {
        std::cout << (all.reports().empty() ? "" : "\n") << summary.text() << "\n" << std::flush;
      }
      *all.add_reports() = summary.report();
    }
  };
  XW_ASSIGN_OR_RETURN(const v1::JobResult result, RunJob(request, options.server, show));
  if (options.json) {
    all.reports_size() == 1 && !summed_up ? PrintJson(all.reports(0)) : PrintJson(all);
    return CheckLimits(limits, all);
  }
  if (summed_up) std::cout << result.text() << "\n";
  if (const std::filesystem::path out = options.out; !out.empty()) {
    std::cout << "See " << ((options.suite.empty() ? out : out / "*") / "report.html").string()
              << (options.sweep.empty() ? " for plots and the worst episodes.\n" : " for plots.\n");
  }
  return CheckLimits(limits, all);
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
  flags.AddRepeatable(
      {"--scenario", "PATH",
       "Start from a .json, .textproto or REPLAY.xwr@FRAME, a folder of them, or the built-in " +
           ScenarioNames() + " or all"},
      options->scenarios);
  flags.Add({"--temperature", "T", "Let networks sample their actions"}, options->temperature, 0,
            kMaxTemperature);
  flags.AddRepeatable(
      {"--fail-below", "METRIC=VALUE",
       "Exit with 1 if any agent's mean on any task is lower. Metrics: " + MetricNames()},
      options->fail_below);
  flags.AddRepeatable({"--fail-above", "METRIC=VALUE", "The same if it is higher"},
                      options->fail_above);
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
    options->sets_config = options->scenarios.empty() || fixed_by_suite[0]();
    return Eval(*options);
  };
}

}  // namespace xworld::cli
