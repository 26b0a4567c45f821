// xworld compare

#include <iostream>
#include <memory>
#include <string>

#include "base/status.h"
#include "cli/command.h"
#include "cli/output.h"
#include "eval/report/reports.h"
#include "eval/stats/compare.h"

namespace xworld::cli {
namespace {

struct Options {
  std::string run;
  std::string baseline;
  std::string metric = "score";
  bool json = false;
};

absl::Status CompareRuns(const Options& options) {
  if (options.baseline.empty()) return Invalid("compare needs two folders that `eval --out` wrote");
  XW_ASSIGN_OR_RETURN(const Metric metric, FindMetric(options.metric));
  XW_ASSIGN_OR_RETURN(const v1::Comparisons comparisons,
                      CompareFolders(Disk(), options.run, options.baseline, metric));
  if (options.json) {
    PrintJson(comparisons);
  } else {
    std::cout << ComparisonReport(comparisons, metric).text() << "\n";
  }
  return absl::OkStatus();
}

}  // namespace

Run DefineCompare(Flags& flags) {
  const auto options = std::make_shared<Options>();
  flags.Add({"run", "DIR", "A folder that `eval --out` wrote"}, options->run);
  flags.Add({"baseline", "DIR", "Another, with the same seeds and config"}, options->baseline);
  flags.Add({"--metric", "NAME", "What to compare: " + MetricNames()}, options->metric);
  flags.AddJson(options->json);
  return [options] { return CompareRuns(*options); };
}

}  // namespace xworld::cli
