// xworld aggregate

#include "eval/stats/aggregate.h"

#include <filesystem>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include "base/file.h"
#include "base/status.h"
#include "cli/command.h"
#include "cli/output.h"
#include "eval/report/overview.h"
#include "eval/report/report_files.h"
#include "eval/run/run_folder.h"

namespace xworld::cli {
namespace {

struct Options {
  std::vector<std::string> folders;
  std::string out;
  bool json = false;
};

absl::Status AggregateFolders(const Options& options) {
  if (options.folders.empty()) return Invalid("aggregate needs a folder of runs for each method");
  XW_ASSIGN_OR_RETURN(const auto methods, ReadMethods(options.folders));
  XW_ASSIGN_OR_RETURN(const v1::Aggregate aggregate, Aggregate(methods));
  const Overview overview = MethodsOverview(aggregate);
  const std::filesystem::path out = options.out;
  if (!out.empty()) {
    XW_RETURN_IF_ERROR(MakeFolders(out));
    XW_RETURN_IF_ERROR(WriteFiles(out, overview.files));
  }
  if (options.json) {
    PrintJson(aggregate);
    return absl::OkStatus();
  }
  std::cout << overview.text << "\n";
  if (!out.empty()) std::cout << "See " << (out / "aggregate.html").string() << " for plots.\n";
  return absl::OkStatus();
}

}  // namespace

Run DefineAggregate(Flags& flags) {
  const auto options = std::make_shared<Options>();
  flags.Add({"methods", "DIR", "For each method, a folder with its runs at any depth"},
            options->folders);
  flags.Add({"--out", "DIR", "Store a page, its plots as SVG, and the JSON here"}, options->out);
  flags.AddJson(options->json);
  return [options] { return AggregateFolders(*options); };
}

}  // namespace xworld::cli
