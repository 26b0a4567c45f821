#include <string>

#include "absl/strings/str_format.h"
#include "eval/report/cells.h"
#include "eval/report/escape.h"
#include "eval/report/reports.h"
#include "eval/run/run_folder.h"

namespace xworld {
namespace {

using Reports = std::span<const v1::Report>;

std::string Csv(Reports reports) {
  std::string csv = "agent,scenario,episodes";
  for (const Metric& metric : Metrics()) absl::StrAppend(&csv, ",", metric.name);
  for (const v1::Report& report : reports) {
    for (const v1::AgentSummary& agent : report.agents()) {
      absl::StrAppend(&csv, "\n", EscapeCsv(agent.name()), ",", EscapeCsv(report.scenario().name()),
                      ",", agent.episodes());
      for (const Metric& metric : Metrics()) {
        absl::StrAppendFormat(&csv, ",%.17g", metric.reported(agent));
      }
    }
  }
  return csv + "\n";
}

std::vector<std::string> MeanRow(Reports reports, const Metric& metric) {
  std::vector<std::string> row = {"all scenarios"};
  for (int agent = 0; agent < reports[0].agents_size(); ++agent) {
    double sum = 0;
    for (const v1::Report& report : reports) sum += metric.reported(report.agents(agent));
    row.push_back(FormatOf(metric)(sum / static_cast<double>(reports.size())));
  }
  return row;
}

}  // namespace

Document ScenariosReport(Reports reports) {
  v1::Report any = reports[0];
  if (reports.size() > 1) {
    any.mutable_scenario()->set_name(Grouped(static_cast<double>(reports.size())) + " scenarios");
  }
  Document document;
  document.AddHeadline(Headline(any));
  for (const std::string_view name : {"survival", "contacts", "score"}) {
    const Metric metric = *FindMetric(name);
    const auto mean = [&](const auto& agent) { return FormatOf(metric)(metric.reported(agent)); };
    Table table = PartsTable(name, reports, mean);
    if (reports.size() > 1) table.push_back(MeanRow(reports, metric));
    document.AddTables({table});
  }
  document.AddNote(
      "Survival is the share of episodes that reach their time limit. The others are means.");
  std::vector<std::string> folders;
  for (const v1::Report& report : reports) folders.push_back(report.scenario().name());
  document.AddLinks("Each scenario's report", folders, kPageFile);
  document.AddFile(kScenariosCsvFile, Csv(reports));
  document.AddPage(kPageFile, "XWorld scenarios");
  return document;
}

}  // namespace xworld
