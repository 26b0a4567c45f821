#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "base/json.h"
#include "eval/report/cells.h"
#include "eval/report/chart.h"
#include "eval/report/reports.h"
#include "eval/stats/aggregate.h"

namespace xworld {
namespace {

using Method = v1::Aggregate::Method;
using Curve = google::protobuf::RepeatedPtrField<v1::Aggregate::Point>;

struct Figure {
  const char* name;
  const char* file;
  double (Method::*value)() const;
  const v1::Interval& (Method::*interval)() const;
};

constexpr Figure kFigures[] = {
    {"IQM", "iqm.svg", &Method::iqm, &Method::iqm_interval},
    {"mean", "mean.svg", &Method::mean, &Method::mean_interval},
    {"median", "median.svg", &Method::median, &Method::median_interval},
    {"optimality gap", "optimality-gap.svg", &Method::optimality_gap,
     &Method::optimality_gap_interval},
};

std::string Share(double value) { return absl::StrFormat("%.3f", value); }

std::string Pair(const v1::Aggregate::Comparison& comparison) {
  return comparison.method() + " over " + comparison.baseline();
}

std::vector<Table> Tables(const v1::Aggregate& aggregate) {
  Table figures = {{"method", "runs", "trained steps"}};
  Table tasks = {{"mean score"}};
  for (const Figure& figure : kFigures) figures[0].emplace_back(figure.name);
  for (const std::string& task : aggregate.tasks()) tasks.push_back({task});
  for (const Method& method : aggregate.methods()) {
    figures.push_back({method.name(), Grouped(method.runs()),
                       method.has_trained_steps()
                           ? Grouped(static_cast<double>(method.trained_steps()))
                           : "not given"});
    for (const Figure& figure : kFigures) {
      figures.back().push_back(
          WithInterval((method.*figure.value)(), (method.*figure.interval)(), Share));
    }
    tasks[0].push_back(method.name());
    for (int task = 0; task < method.task_means_size(); ++task) {
      tasks[task + 1].push_back(Grouped(kPerfectScore * method.task_means(task)));
    }
  }
  if (aggregate.comparisons().empty()) return {figures, tasks};
  Table comparisons = {{"one run against another", "probability of improvement"}};
  for (const v1::Aggregate::Comparison& each : aggregate.comparisons()) {
    comparisons.push_back({Pair(each), WithInterval(each.probability_of_improvement(),
                                                    each.probability_interval(), Percent)});
  }
  return {figures, comparisons, tasks};
}

std::string Note(const v1::Aggregate& aggregate) {
  const bool few = std::ranges::any_of(
      aggregate.methods(), [](const Method& method) { return method.runs() < kFewestRuns; });
  return absl::StrCat("Figures are shares of ", Grouped(kPerfectScore),
                      ". Brackets are 95% intervals over training runs.",
                      few ? "\nA method needs five runs to have them." : "");
}

std::vector<Series> Lines(const v1::Aggregate& aggregate, const Curve& (Method::*curve)() const) {
  std::vector<Series> lines;
  for (const Method& method : aggregate.methods()) {
    Series& line = lines.emplace_back(method.name());
    for (const v1::Aggregate::Point& point : (method.*curve)()) {
      line.marks.push_back(MarkOf(point.x(), point.y(), point.interval()));
    }
  }
  return lines;
}

std::vector<Document::File> Plots(const v1::Aggregate& aggregate) {
  const std::string score = "score / " + Grouped(kPerfectScore);
  std::vector<Document::File> plots;
  for (const Figure& figure : kFigures) {
    std::vector<Series> rows;
    for (const Method& method : aggregate.methods()) {
      rows.push_back(
          {method.name(), {MarkOf(0, (method.*figure.value)(), (method.*figure.interval)())}});
    }
    std::string title = figure.name;
    title[0] = absl::ascii_toupper(title[0]);
    plots.emplace_back(figure.file,
                       IntervalChart(title, {.title = score, .from_zero = false}, rows));
  }
  plots.emplace_back("profile.svg", LineChart("Performance profile", {.title = score},
                                              {.title = "runs that score more", .percent = true},
                                              Lines(aggregate, &Method::profile)));
  if (std::ranges::any_of(aggregate.methods(),
                          [](const Method& method) { return method.learning_curve_size() > 1; })) {
    plots.emplace_back(
        "learning-curve.svg",
        LineChart("Learning curve", {.title = "steps of training"}, {.title = "IQM of " + score},
                  Lines(aggregate, &Method::learning_curve)));
  }
  std::vector<Series> pairs;
  for (const v1::Aggregate::Comparison& each : aggregate.comparisons()) {
    pairs.push_back(
        {Pair(each), {MarkOf(0, each.probability_of_improvement(), each.probability_interval())}});
  }
  if (!pairs.empty()) {
    plots.emplace_back("improvement.svg",
                       IntervalChart("Probability of improvement", {.percent = true}, pairs));
  }
  return plots;
}

}  // namespace

Document AggregateReport(const v1::Aggregate& aggregate) {
  Document document;
  document.AddTables(Tables(aggregate));
  for (const std::string& note : aggregate.notes()) document.AddNote(note);
  document.AddNote(Note(aggregate));
  document.AddPlots(Plots(aggregate));
  document.AddPage("aggregate.html", "XWorld: methods over their training runs");
  document.AddFile("aggregate.json", ToJson(aggregate));
  return document;
}

}  // namespace xworld
