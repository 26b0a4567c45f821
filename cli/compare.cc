// xworld compare

#include <iostream>
#include <memory>
#include <string>

#include "cli/command.h"
#include "cli/output.h"
#include "configs/status.h"
#include "configs/utf8.h"
#include "eval/run_folder.h"
#include "eval/summary.h"
#include "eval/tables.h"

namespace xworld::cli {
namespace {

struct Options {
  std::string run;
  std::string baseline;
  bool json = false;
};

// The two runs' agents often have the same name, so each gets its folder's in front.
absl::StatusOr<v1::Report> ReadNamed(const std::string& folder) {
  XW_ASSIGN_OR_RETURN(v1::Report report, ReadReport(folder));
  for (v1::AgentSummary& agent : *report.mutable_agents()) {
    agent.set_name(AsUtf8(folder) + ": " + agent.name());
  }
  return report;
}

absl::Status CompareRuns(const Options& options) {
  if (options.baseline.empty()) return Invalid("compare needs two folders that `eval --out` wrote");
  XW_ASSIGN_OR_RETURN(const v1::Report run, ReadNamed(options.run));
  XW_ASSIGN_OR_RETURN(const v1::Report baseline, ReadNamed(options.baseline));
  XW_ASSIGN_OR_RETURN(const v1::Comparisons comparisons, Compare(run, baseline));
  if (options.json) {
    PrintJson(comparisons);
  } else {
    std::cout << AsText(comparisons) << kIntervalNote << "\n";
  }
  return absl::OkStatus();
}

}  // namespace

Run DefineCompare(Flags& flags) {
  const auto options = std::make_shared<Options>();
  flags.Add({"run", "DIR", "A folder that `eval --out` wrote"}, options->run);
  flags.Add({"baseline", "DIR", "Another, with the same seeds and config"}, options->baseline);
  flags.Add({"--json", "", "Print JSON instead of a table"}, options->json);
  return [options] { return CompareRuns(*options); };
}

}  // namespace xworld::cli
