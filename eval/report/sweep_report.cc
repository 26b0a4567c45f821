#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "eval/report/cells.h"
#include "eval/report/chart.h"
#include "eval/report/escape.h"
#include "eval/report/reports.h"
#include "eval/run/run_folder.h"

namespace xworld {
namespace {

using Reports = std::span<const v1::Report>;

constexpr double kLargestNumber = 1e12;

std::string MeanScore(const v1::AgentSummary& agent) {
  return WithInterval(agent.score().mean(), agent.score().mean_interval());
}

std::string Csv(Reports reports) {
  std::string csv = "agent";
  for (const v1::Setting& setting : reports[0].point()) csv += "," + EscapeCsv(setting.key());
  csv += ",episodes,mean,iqm,median\n";
  for (const v1::Report& report : reports) {
    for (const v1::AgentSummary& agent : report.agents()) {
      csv += EscapeCsv(agent.name());
      for (const v1::Setting& setting : report.point()) {
        double number = 0;
        csv += "," + (absl::SimpleAtod(setting.value(), &number) ? absl::StrFormat("%.15g", number)
                                                                 : EscapeCsv(setting.value()));
      }
      const v1::ScoreSummary& score = agent.score();
      absl::StrAppendFormat(&csv, ",%d,%.17g,%.17g,%.17g\n", agent.episodes(), score.mean(),
                            score.iqm(), score.median());
    }
  }
  return csv;
}

// Gives an agent's score where a key has `value`. A mean over other keys' values has no interval.
Mark MarkAt(Reports reports, int agent, int key, const std::string& value) {
  Mark mark = {};
  int count = 0;
  for (const v1::Report& report : reports) {
    if (report.point(key).value() != value) continue;
    const v1::ScoreSummary& score = report.agents(agent).score();
    mark.y += (score.mean() - mark.y) / ++count;
    mark.interval = count > 1 ? std::nullopt : MarkOf(0, 0, score.mean_interval()).interval;
  }
  return mark;
}

std::string KeyPlot(Reports reports, int key) {
  Axis axis = {.title = reports[0].point(key).key(), .from_zero = false};
  std::vector<std::string> values;
  std::vector<double> numbers;
  for (const v1::Report& report : reports) {
    const std::string& value = report.point(key).value();
    if (std::ranges::count(values, value) > 0) continue;
    values.push_back(value);
    if (double number = 0; absl::SimpleAtod(value, &number) && std::abs(number) < kLargestNumber) {
      numbers.push_back(number);
    }
  }
  if (numbers.size() < values.size()) axis.categories = values;
  std::vector<Series> lines;
  for (int agent = 0; agent < reports[0].agents_size(); ++agent) {
    Series& line = lines.emplace_back(Label(reports[0].agents(agent)));
    for (size_t i = 0; i < values.size(); ++i) {
      line.marks.push_back(MarkAt(reports, agent, key, values[i]));
      line.marks.back().x = axis.categories.empty() ? numbers[i] : static_cast<double>(i);
    }
    std::ranges::sort(line.marks, {}, &Mark::x);
  }
  const bool alone = reports[0].point_size() == 1;
  return LineChart("Score against " + axis.title, axis,
                   {.title = alone ? "mean score" : "mean score, over the other keys"}, lines);
}

}  // namespace

Document SweepReport(Reports reports) {
  v1::Report any = reports[0];
  any.clear_point();
  std::vector<Document::File> plots;
  plots.reserve(reports[0].point_size());
  for (int key = 0; key < reports[0].point_size(); ++key) {
    plots.emplace_back(absl::StrCat("sweep-", key + 1, ".svg"), KeyPlot(reports, key));
  }
  Document document;
  document.AddHeadline(Headline(any));
  document.AddPlots(plots);
  document.AddTables({PartsTable("mean score", reports, MeanScore)});
  document.AddNote(NoteOnIntervals(any.agents(0).episodes()));
  document.AddFile(kSweepCsvFile, Csv(reports));
  document.AddPage(kPageFile, "XWorld sweep");
  return document;
}

}  // namespace xworld
