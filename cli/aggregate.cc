// xworld aggregate

#include "eval/stats/aggregate.h"

#include <filesystem>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include "base/file.h"
#include "base/status.h"
#include "base/utf8.h"
#include "cli/command.h"
#include "cli/output.h"
#include "eval/report/reports.h"

namespace xworld::cli {
namespace {

struct Options {
  std::vector<std::string> folders;
  std::string out;
  std::string metric = "score";
  bool json = false;
};

std::string LastName(const std::string& folder) {
  if (folder.empty()) return "";
  return (std::filesystem::absolute(folder) / "").lexically_normal().parent_path().filename();
}

absl::Status AggregateFolders(const Options& options) {
  if (options.folders.empty()) return Invalid("aggregate needs a folder of runs for each method");
  google::protobuf::RepeatedPtrField<v1::MethodRuns> methods;
  for (const std::string& folder : options.folders) {
    if (folder.empty()) return Invalid("a method's folder has no name");
    if (std::ranges::count(options.folders, folder) > 1) return Invalid(folder, " is given twice");
    // A method is named after its folder, or by its whole path if another has the same name.
    const bool alone = std::ranges::count(options.folders, LastName(folder), LastName) == 1;
    v1::MethodRuns& method = *methods.Add();
    method.set_name(AsUtf8(alone ? LastName(folder) : folder));
    method.add_runs()->set_folder(folder);
  }
  XW_ASSIGN_OR_RETURN(const Metric metric, FindMetric(options.metric));
  XW_ASSIGN_OR_RETURN(const v1::Aggregate aggregate, Aggregate(methods, Disk(), metric));
  const Document document = AggregateReport(aggregate, metric);
  const std::filesystem::path out = options.out;
  if (!out.empty()) {
    XW_RETURN_IF_ERROR(MakeFolders(out));
    for (const Document::File& file : document.files()) {
      XW_RETURN_IF_ERROR(WriteFile(out / file.name, file.data, {.replace = true}));
    }
  }
  if (options.json) {
    PrintJson(aggregate);
    return absl::OkStatus();
  }
  std::cout << document.text() << "\n";
  if (!out.empty()) std::cout << "See " << (out / "aggregate.html").string() << " for plots.\n";
  return absl::OkStatus();
}

}  // namespace

Run DefineAggregate(Flags& flags) {
  const auto options = std::make_shared<Options>();
  flags.Add({"methods", "DIR", "For each method, a folder with its runs at any depth"},
            options->folders);
  flags.Add({"--out", "DIR", "Store a page, its plots, a CSV, a LaTeX table and the JSON here"},
            options->out);
  flags.Add({"--metric", "NAME", "What to compare: " + MetricNames()}, options->metric);
  flags.AddJson(options->json);
  return [options] { return AggregateFolders(*options); };
}

}  // namespace xworld::cli
