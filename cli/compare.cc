// xworld compare

#include <iostream>
#include <memory>
#include <string>

#include "base/status.h"
#include "base/utf8.h"
#include "cli/command.h"
#include "cli/output.h"
#include "eval/report/reports.h"
#include "eval/run/run_folder.h"
#include "eval/stats/compare.h"

namespace xworld::cli {
namespace {

struct Options {
  std::string run;
  std::string baseline;
  bool json = false;
};

absl::Status CompareRuns(const Options& options) {
  if (options.baseline.empty()) return Invalid("compare needs two folders that `eval --out` wrote");
  XW_ASSIGN_OR_RETURN(const v1::Report run, ReadReport(Disk(), options.run));
  XW_ASSIGN_OR_RETURN(const v1::Report baseline, ReadReport(Disk(), options.baseline));
  XW_ASSIGN_OR_RETURN(const v1::Comparisons comparisons,
                      Compare(run, baseline, AsUtf8(options.run), AsUtf8(options.baseline)));
  if (options.json) {
    PrintJson(comparisons);
  } else {
    std::cout << ComparisonReport(comparisons).text() << "\n";
  }
  return absl::OkStatus();
}

}  // namespace

Run DefineCompare(Flags& flags) {
  const auto options = std::make_shared<Options>();
  flags.Add({"run", "DIR", "A folder that `eval --out` wrote"}, options->run);
  flags.Add({"baseline", "DIR", "Another, with the same seeds and config"}, options->baseline);
  flags.AddJson(options->json);
  return [options] { return CompareRuns(*options); };
}

}  // namespace xworld::cli
