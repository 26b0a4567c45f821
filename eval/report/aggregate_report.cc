#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "base/json.h"
#include "eval/report/cells.h"
#include "eval/report/chart.h"
#include "eval/report/escape.h"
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

std::string Title(const Figure& figure) {
  return absl::ascii_toupper(figure.name[0]) + std::string(figure.name + 1);
}

// The optimality gap comes last.
std::span<const Figure> FiguresOf(const v1::Aggregate& aggregate) {
  return std::span(kFigures).first(std::size(kFigures) -
                                   std::isnan(aggregate.methods(0).optimality_gap()));
}

// What the values are.
std::string Unit(const Metric& metric) {
  if (DivisorOf(metric) != 1) return absl::StrCat(metric.name, " / ", Grouped(DivisorOf(metric)));
  return absl::StrCat(metric.name, metric.higher_is_better() ? "" : " (lower is better)");
}

std::string Share(double value) { return absl::StrFormat("%.3f", value); }

std::string Pair(const v1::Aggregate::Comparison& comparison) {
  return comparison.method() + " over " + comparison.baseline();
}

std::vector<Table> Tables(const v1::Aggregate& aggregate, const Metric& metric) {
  Table figures = {{"method", "runs", "trained steps"}};
  Table tasks = {{absl::StrCat("mean ", metric.name)}};
  for (const Figure& figure : FiguresOf(aggregate)) figures[0].emplace_back(figure.name);
  for (const std::string& task : aggregate.tasks()) tasks.push_back({task});
  for (const Method& method : aggregate.methods()) {
    figures.push_back({method.name(), Grouped(method.runs()),
                       method.has_trained_steps()
                           ? Grouped(static_cast<double>(method.trained_steps()))
                           : "not given"});
    for (const Figure& figure : FiguresOf(aggregate)) {
      figures.back().push_back(
          WithInterval((method.*figure.value)(), (method.*figure.interval)(), Share));
    }
    tasks[0].push_back(method.name());
    for (int task = 0; task < method.task_means_size(); ++task) {
      tasks[task + 1].push_back(FormatOf(metric)(DivisorOf(metric) * method.task_means(task)));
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

std::string Note(const v1::Aggregate& aggregate, const Metric& metric) {
  const bool few = std::ranges::any_of(
      aggregate.methods(), [](const Method& method) { return method.runs() < kFewestRuns; });
  return absl::StrCat(
      "The figures for whole methods are ",
      DivisorOf(metric) != 1 ? "shares of " + Grouped(DivisorOf(metric)) : "of " + Unit(metric),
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

std::vector<Document::File> Plots(const v1::Aggregate& aggregate, const Metric& metric) {
  const std::string score = Unit(metric);
  std::vector<Document::File> plots;
  for (const Figure& figure : FiguresOf(aggregate)) {
    std::vector<Series> rows;
    for (const Method& method : aggregate.methods()) {
      rows.push_back(
          {method.name(), {MarkOf(0, (method.*figure.value)(), (method.*figure.interval)())}});
    }
    plots.emplace_back(figure.file,
                       IntervalChart(Title(figure), {.title = score, .from_zero = false}, rows));
  }
  plots.emplace_back(
      "profile.svg",
      LineChart("Performance profile", {.title = score},
                {.title = metric.higher_is_better() ? "runs above that" : "runs at or below that",
                 .percent = true},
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

std::string ScoresCsv(const v1::Aggregate& aggregate) {
  std::string csv = "method,run,task,trained_steps,metric,value\n";
  for (const Method& method : aggregate.methods()) {
    for (int run = 0; run < method.runs(); ++run) {
      for (int task = 0; task < aggregate.tasks_size(); ++task) {
        absl::StrAppendFormat(
            &csv, "%s,%d,%s,%s,%s,%.17g\n", EscapeCsv(method.name()), run,
            EscapeCsv(aggregate.tasks(task)),
            method.has_trained_steps() ? absl::StrCat(method.trained_steps()) : "",
            aggregate.metric(), method.values(task * method.runs() + run));
      }
    }
  }
  return csv;
}

// It needs no package. Each column's best figure is bold.
std::string TexTable(const v1::Aggregate& aggregate, const Metric& metric) {
  const auto sign = [&](const Figure& figure) {
    return figure.value == &Method::optimality_gap ? -1 : static_cast<int>(metric.better);
  };
  std::string tex = absl::StrCat(
      "% ", Unit(metric), ", with 95% intervals over training runs\n", "\\begin{tabular}{lr",
      std::string(FiguresOf(aggregate).size(), 'c'), "}\n\\hline\nMethod & Runs");
  for (const Figure& figure : FiguresOf(aggregate)) {
    absl::StrAppend(&tex, " & ", Title(figure),
                    sign(figure) > 0 ? " $\\uparrow$" : " $\\downarrow$");
  }
  tex += " \\\\\n\\hline\n";
  for (const Method& method : aggregate.methods()) {
    absl::StrAppend(&tex, EscapeTex(method.name()), " & ", method.runs());
    for (const Figure& figure : FiguresOf(aggregate)) {
      const double value = (method.*figure.value)();
      const bool best = aggregate.methods_size() > 1 &&
                        std::ranges::none_of(aggregate.methods(), [&](const Method& other) {
                          return sign(figure) * ((other.*figure.value)() - value) > 0;
                        });
      absl::StrAppend(&tex, best ? " & \\textbf{" : " & {", Share(value), "}");
      if (const auto ends = MarkOf(0, value, (method.*figure.interval)()).interval) {
        absl::StrAppend(&tex, " {\\scriptsize [", Share(ends->first), ", ", Share(ends->second),
                        "]}");
      }
    }
    tex += " \\\\\n";
  }
  return tex + "\\hline\n\\end{tabular}\n";
}

}  // namespace

Document AggregateReport(const v1::Aggregate& aggregate, const Metric& metric) {
  Document document;
  document.AddTables(Tables(aggregate, metric));
  for (const std::string& note : aggregate.notes()) document.AddNote(note);
  document.AddNote(Note(aggregate, metric));
  document.AddPlots(Plots(aggregate, metric));
  document.AddFile("scores.csv", ScoresCsv(aggregate));
  document.AddFile("table.tex", TexTable(aggregate, metric));
  document.AddPage("aggregate.html", "XWorld: methods over their training runs");
  document.AddFile("aggregate.json", ToJson(aggregate));
  return document;
}

}  // namespace xworld
