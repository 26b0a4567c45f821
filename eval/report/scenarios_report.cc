#include <string>

#include "absl/strings/ascii.h"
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

std::string Links(Reports reports) {
  std::string html = "<ul>\n";
  for (const v1::Report& report : reports) {
    html += "<li><a href=\"";
    for (const unsigned char byte : report.scenario().name()) {
      absl::ascii_isalnum(byte) ? html.push_back(static_cast<char>(byte))
                                : absl::StrAppend(&html, "%", absl::Hex(byte, absl::kZeroPad2));
    }
    absl::StrAppend(&html, "/", kPageFile, "\">", EscapeHtml(report.scenario().name()),
                    "</a></li>\n");
  }
  return html + "</ul>\n";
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
    document.AddTables({PartsTable(name, reports, mean)});
  }
  document.AddNote(
      "Survival is the share of episodes that reach their time limit. The others are means.");
  document.AddSection("Each scenario's report", Links(reports));
  document.AddFile(kScenariosCsvFile, Csv(reports));
  document.AddPage(kPageFile, "XWorld scenarios");
  return document;
}

}  // namespace xworld
