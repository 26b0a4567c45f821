#include "eval/report/training_report.h"

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "eval/report/cells.h"
#include "eval/report/chart.h"
#include "eval/report/pictures.h"
#include "eval/run/run_folder.h"
#include "eval/run/sweep.h"
#include "eval/run/training_folder.h"
#include "eval/stats/statistics.h"
#include "google/protobuf/text_format.h"

namespace xworld {
namespace {

using Runs = std::span<const v1::TrainingRun>;
using Score = v1::TrainingRun::Score;

constexpr size_t kMostPlottedPoints = 100;
constexpr size_t kMostPlottedLines = 8;

double Millions(int64_t steps) { return static_cast<double>(steps) / 1e6; }
std::string Steps(int64_t steps) { return Grouped(static_cast<double>(steps)); }

std::string Names(const auto& named) {
  return absl::StrJoin(named, ", ",
                       [](std::string* out, const auto& each) { *out += each.name(); });
}

std::string Task(const v1::TrainingPlan& plan) {
  return absl::StrCat(Steps(plan.steps()), " steps on ", Names(plan.worlds()),
                      plan.opponents().empty() ? "" : ", against ", Names(plan.opponents()),
                      plan.has_start() ? ", starting from " : "", plan.start().name());
}

std::string Cell(const Score& score, const std::string& range = "") {
  return Grouped(score.mean()) + range +
         (score.has_win_rate() ? ", " + Percent(score.win_rate()) + " won" : "") +
         (score.has_cost() ? absl::StrFormat(", cost %.4g", score.cost()) : "");
}

std::string NoteOnScores(const v1::TrainingPlan& plan, const v1::TrainingRun& run) {
  if (!plan.suite().empty()) return "The scores are those of " + plan.suite() + ".";
  return absl::StrCat("A score is the mean of only ", run.checkpoints(0).scores(0).episodes(),
                      " episodes. For a firm one, use xworld ",
                      plan.opponents().empty() ? "eval." : "race.");
}

std::string OverSteps(const std::string& title, const Axis& y, const std::vector<Series>& lines) {
  return LineChart(title, {.title = "millions of steps"}, y, lines);
}

std::string ScorePlot(const v1::TrainingRun& run) {
  std::vector<Series> lines;
  for (const v1::TrainingRun::Checkpoint& checkpoint : run.checkpoints()) {
    lines.resize(std::max<size_t>(lines.size(), checkpoint.scores_size()));
    for (auto line = lines.begin(); const Score& score : checkpoint.scores()) {
      line->name = score.task();
      (line++)->marks.push_back({Millions(checkpoint.steps()), score.mean(), {}});
    }
  }
  return OverSteps("Score at the checkpoints", {.title = "mean score"}, lines);
}

// Gives the mean of several runs' values, within their range.
Mark MarkOfRuns(int64_t steps, const std::vector<double>& values) {
  Mark mark = {.x = Millions(steps), .y = Mean(values)};
  if (values.size() > 1) mark.interval = {std::ranges::min(values), std::ranges::max(values)};
  return mark;
}

// There is a line for each group of runs, which is their mean over all tasks.
std::string MeanScorePlot(std::span<const Runs> groups) {
  std::vector<Series> lines;
  for (const Runs runs : groups) {
    const std::string name = PointName(runs[0].point());
    Series& line = lines.emplace_back(name.empty() ? "all worlds" : name);
    for (int i = 0; i < runs[0].checkpoints_size(); ++i) {
      std::vector<double> means;
      for (const v1::TrainingRun& run : runs) {
        if (i >= run.checkpoints_size()) continue;
        const auto& scores = run.checkpoints(i).scores();
        double& mean = means.emplace_back();
        for (const Score& score : scores) mean += score.mean() / scores.size();
      }
      line.marks.push_back(MarkOfRuns(runs[0].checkpoints(i).steps(), means));
    }
  }
  return OverSteps("Score at the checkpoints", {.title = "mean score"}, lines);
}

// A point is of the runs that got as far.
Series CurveOf(std::string name, Runs runs, double (v1::CurvePoint::*figure)() const) {
  const auto& longest = std::ranges::max_element(runs, {}, &v1::TrainingRun::curve_size)->curve();
  const int stride = std::max(longest.size() / int{kMostPlottedPoints}, 1);
  Series line = {.name = std::move(name)};
  for (int i = stride - 1; i < longest.size(); i += stride) {
    std::vector<double> values;
    for (const v1::TrainingRun& run : runs) {
      if (i < run.curve_size()) values.push_back((run.curve(i).*figure)());
    }
    line.marks.push_back(MarkOfRuns(longest[i].steps(), values));
  }
  return line;
}

// There is a line for each group of runs.
std::vector<Document::File> CurvePlots(std::span<const Runs> groups) {
  struct Plot {
    const char* title;
    const char* unit;
    double (v1::CurvePoint::*figure)() const;
  };
  std::vector<Document::File> plots;
  for (const auto& [title, unit, figure] : {
           Plot{"Reward in training", "reward a step", &v1::CurvePoint::reward_per_step},
           Plot{"Falls in training", "falls in 1,000 steps", &v1::CurvePoint::falls_per_1000_steps},
           Plot{"Entropy of the policy", "nats", &v1::CurvePoint::entropy},
           Plot{"Cost of the best actions", "cost of an episode", &v1::CurvePoint::cost},
       }) {
    std::vector<Series> lines;
    lines.reserve(groups.size());
    for (const Runs runs : groups) {
      const auto& curve = runs[0].curve();
      if (figure == &v1::CurvePoint::cost && (curve.empty() || !curve[0].has_cost())) continue;
      const std::string name = PointName(runs[0].point());
      lines.push_back(CurveOf(name.empty() ? "all worlds" : name, runs, figure));
    }
    if (!lines.empty()) plots.push_back({.data = OverSteps(title, {.title = unit}, lines)});
  }
  return plots;
}

Table SettingsTable(const v1::Learner& learner) {
  Table table = {{"setting", "value"}};
  for (int i = 0; i < v1::Learner::descriptor()->field_count(); ++i) {
    const google::protobuf::FieldDescriptor* field = v1::Learner::descriptor()->field(i);
    if (field->has_presence() && !v1::Learner::GetReflection()->HasField(learner, field)) continue;
    std::string value = absl::StrJoin(learner.hidden(), ", ");
    if (!field->is_repeated()) {
      google::protobuf::TextFormat::PrintFieldValueToString(learner, field, -1, &value);
    }
    table.push_back({absl::StrCat("learner.", field->name()), absl::AsciiStrToLower(value)});
  }
  return table;
}

void AddDrives(const v1::TrainingState& state, bool plain, ThreadPool& pool, Document& document) {
  const int last = state.replays_size() - 1;
  const std::set<int> shown = {0, last / 2, last};
  std::vector<std::string_view> replays;
  replays.reserve(shown.size());
  for (const int i : shown) replays.push_back(state.replays(i));
  const std::vector<std::string> pictures = DrawEpisodes(replays, plain, pool);
  for (auto html = pictures.begin(); const int i : shown) {
    const int64_t steps = state.run().checkpoints(i).steps();
    document.AddSection(
        absl::StrCat("Driving after ", Steps(steps), " steps"),
        absl::StrCat(R"(<p class="note">These are the last moments of a typical episode. )",
                     "To watch it, run <code>xworld replay ", DriveFile(steps),
                     " --window</code> in this folder.</p>\n", *html++));
  }
}

Table FinalScores(std::span<const Runs> groups) {
  Table table = {{"mean score (lowest to highest)", "runs"}};
  for (const Score& score : groups[0][0].checkpoints().rbegin()->scores()) {
    table[0].push_back(score.task());
  }
  for (const Runs runs : groups) {
    const std::string name = PointName(runs[0].point());
    table.push_back({name.empty() ? "all seeds" : name, absl::StrCat(runs.size())});
    for (int task = 0; task + 2 < std::ssize(table[0]); ++task) {
      const auto count = static_cast<double>(runs.size());
      std::vector<double> means;
      Score all;
      for (const v1::TrainingRun& run : runs) {
        const auto& scores = run.checkpoints().rbegin()->scores();
        const Score& score = task < scores.size() ? scores[task] : Score::default_instance();
        means.push_back(score.mean());
        all.set_mean(all.mean() + score.mean() / count);
        if (score.has_win_rate()) all.set_win_rate(all.win_rate() + score.win_rate() / count);
        if (score.has_cost()) all.set_cost(all.cost() + score.cost() / count);
      }
      const std::string range = absl::StrCat(" (", Grouped(std::ranges::min(means)), " to ",
                                             Grouped(std::ranges::max(means)), ")");
      table.back().push_back(Cell(all, runs.size() > 1 ? range : ""));
    }
  }
  return table;
}

}  // namespace

Document TrainingTables(const v1::TrainingPlan& plan, const v1::TrainingRun& run) {
  Document document;
  document.AddHeadline(
      absl::StrFormat("Seed %d: %s, in %.1f seconds", plan.seed(), Task(plan), run.seconds()));
  Table table = {{"steps"}};
  for (const Score& score : run.checkpoints(0).scores()) table[0].push_back(score.task());
  for (const v1::TrainingRun::Checkpoint& checkpoint : run.checkpoints()) {
    table.push_back({Steps(checkpoint.steps())});
    for (const Score& score : checkpoint.scores()) table.back().push_back(Cell(score));
  }
  document.AddTables({table});
  document.AddNote(NoteOnScores(plan, run));
  if (!run.diverged().empty()) document.AddNote(run.diverged());
  return document;
}

Document TrainingPlots(const v1::TrainingPlan& plan, const v1::TrainingRun& run) {
  Document document = TrainingTables(plan, run);
  std::vector<Document::File> plots;
  if (!run.curve().empty()) plots = CurvePlots(std::array{Runs(&run, 1)});
  plots.insert(plots.begin(), {.data = ScorePlot(run)});
  document.AddPlots(plots);
  return document;
}

Document TrainingReport(const v1::TrainingPlan& plan, const v1::TrainingState& state,
                        ThreadPool& pool) {
  Document document = TrainingPlots(plan, state.run());
  AddDrives(state, /*plain=*/!plan.folder().empty(), pool, document);
  document.AddSection("The learner", Document::AsHtml(SettingsTable(plan.learner())));
  document.AddPage(kPageFile, "XWorld training");
  return document;
}

Document TrainingSummary(const v1::TrainingPlans& plans, Runs runs) {
  std::vector<Runs> groups;
  for (Runs rest = runs; !rest.empty(); rest = rest.subspan(groups.back().size())) {
    const std::string point = PointName(rest[0].point());
    groups.emplace_back(rest.begin(), std::ranges::find_if(rest, [&](const auto& run) {
                          return PointName(run.point()) != point;
                        }));
  }
  Document document;
  document.AddHeadline(
      absl::StrCat(runs.size(), runs.size() == 1 ? " run of " : " runs of ", Task(plans.runs(0))));
  document.AddTables({FinalScores(groups)});
  document.AddNote(NoteOnScores(plans.runs(0), runs[0]));
  for (const v1::TrainingRun& run : runs) {
    if (!run.diverged().empty()) document.AddNote(run.name() + ": " + run.diverged());
  }
  std::erase_if(groups, [](Runs group) {
    return std::ranges::all_of(group, [](const auto& run) { return run.curve().empty(); });
  });
  if (groups.size() > kMostPlottedLines) {
    document.AddNote(absl::StrCat("The plots have the first ", kMostPlottedLines,
                                  " points. Each run's folder has its own."));
    groups.resize(kMostPlottedLines);
  }
  if (!groups.empty()) {
    std::vector<Document::File> plots = CurvePlots(groups);
    plots.insert(plots.begin(), {.data = MeanScorePlot(groups)});
    document.AddPlots(plots,
                      "A line is the mean of its seeds, and its band reaches from the lowest to "
                      "the highest. Different rewards are not on one scale.");
  }
  std::vector<std::string> folders;
  for (const v1::TrainingPlan& plan : plans.runs()) folders.push_back(plan.folder());
  document.AddLinks("Each run's report", folders, kPageFile);
  document.AddPage(kPageFile, "XWorld training runs");
  return document;
}

}  // namespace xworld
