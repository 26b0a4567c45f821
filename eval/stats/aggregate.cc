#include "eval/stats/aggregate.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <vector>

#include "base/status.h"
#include "eval/stats/intervals.h"
#include "eval/stats/run_scores.h"
#include "eval/stats/statistics.h"

namespace xworld {
namespace {

using Values = std::vector<double>;

constexpr int kProfileSteps = 100;

int RunsOf(const Matrix& matrix) { return static_cast<int>(matrix[0].size()); }

// A run's tasks go together, so a share of scores varies at most as much as one of whole runs.
Estimate ShareOfRuns(double share, int runs) {
  return {share, runs < kFewestRuns ? Interval() : ShareInterval(share, runs)};
}

Values Pooled(const Matrix& matrix) {
  Values all;
  for (const Values& runs : matrix) all.insert(all.end(), runs.begin(), runs.end());
  std::ranges::sort(all);
  return all;
}

// Widens `range` to hold all of a matrix's values, with its ends at whole tenths.
Extremes Spanning(Extremes range, const Matrix& matrix) {
  const Values all = Pooled(matrix);
  return {std::min(range.low, std::floor(10 * all.front()) / 10),
          std::max(range.high, std::ceil(10 * all.back()) / 10)};
}

Values TaskMeans(const Matrix& matrix) {
  Values means(matrix.size());
  std::ranges::transform(matrix, means.begin(), Mean);
  return means;
}

// Gives the IQM, mean, median and optimality gap.
Values MainFigures(const Matrix& matrix) {
  Values all = Pooled(matrix);
  Values means = TaskMeans(matrix);
  std::ranges::sort(means);
  const double iqm = InterquartileMean(all);
  for (double& score : all) score = std::min(score, 1.0);
  return {iqm, Mean(means), Quantile(means, 0.5), 1 - Mean(all)};
}

// Gives the main figures, with intervals from resampling whole runs: one policy's scores on several
// tasks are not independent. An unseen run may score either end of `range`.
std::vector<Estimate> EstimateMainFigures(const Matrix& matrix, Extremes range) {
  std::vector<Estimate> estimates;
  for (const double value : MainFigures(matrix)) estimates.push_back({.value = value});
  const int runs = RunsOf(matrix);
  if (runs < kFewestRuns) return estimates;
  Values numbers(runs);
  std::iota(numbers.begin(), numbers.end(), 0);
  std::vector<Values> seen(estimates.size());
  Matrix drawn = matrix;
  Resample(numbers, [&](std::span<const double> picks) {
    for (size_t task = 0; task < matrix.size(); ++task) {
      for (int i = 0; i < runs; ++i) drawn[task][i] = matrix[task][static_cast<size_t>(picks[i])];
    }
    const Values figures = MainFigures(drawn);
    for (size_t i = 0; i < figures.size(); ++i) seen[i].push_back(figures[i]);
  });
  const auto with_unseen = [&](double score) {
    Matrix more = matrix;
    for (Values& scores : more) scores.insert(scores.end(), kUnseenOutcomes, score);
    return MainFigures(more);
  };
  const Values lowest = with_unseen(range.low);
  const Values highest = with_unseen(range.high);
  for (size_t i = 0; i < estimates.size(); ++i) {
    v1::Interval interval =
        Widened(CentralInterval(seen[i]), estimates[i].value, runs, range.low, range.high);
    Include(lowest[i], interval);
    Include(highest[i], interval);
    estimates[i].interval = interval;
  }
  return estimates;
}

// Gives Mann and Whitney's U as a share of all pairs, averaged over the tasks.
Estimate ChanceOfMore(const Matrix& method, const Matrix& baseline) {
  Values shares;
  for (size_t task = 0; task < method.size(); ++task) {
    const Values others = Pooled({baseline[task]});
    double halves = 0;
    for (const double score : method[task]) {
      const auto ties = std::ranges::equal_range(others, score);
      halves +=
          static_cast<double>((ties.begin() - others.begin()) + (ties.end() - others.begin()));
    }
    shares.push_back(halves / (2.0 * RunsOf(method) * RunsOf(baseline)));
  }
  return ShareOfRuns(Mean(shares), std::min(RunsOf(method), RunsOf(baseline)));
}

void SetPoint(double x, const Estimate& estimate, v1::Aggregate::Point& point) {
  point.set_x(x);
  point.set_y(estimate.value);
  if (estimate.interval) *point.mutable_interval() = *estimate.interval;
}

void AddProfile(const Matrix& matrix, Extremes range, const Metric& metric,
                v1::Aggregate::Method& method) {
  const Values all = Pooled(matrix);
  for (int step = 0; step <= kProfileSteps; ++step) {
    const double threshold = range.low + (range.high - range.low) * step / kProfileSteps;
    const auto split = std::ranges::upper_bound(all, threshold);
    const auto better =
        static_cast<double>(metric.higher_is_better() ? all.end() - split : split - all.begin());
    SetPoint(threshold, ShareOfRuns(better / static_cast<double>(all.size()), RunsOf(matrix)),
             *method.add_profile());
  }
}

const Matrix& AtLongestTraining(const RunScores::Method& method) {
  return method.by_trained_steps.rbegin()->second;
}

v1::Aggregate::Method Describe(const RunScores::Method& scores, Extremes range,
                               const Metric& metric) {
  v1::Aggregate::Method method;
  method.set_name(scores.name);
  std::vector<Estimate> figures;
  for (const auto& [steps, matrix] : scores.by_trained_steps) {
    figures = EstimateMainFigures(matrix, Spanning(range, matrix));
    if (!steps) continue;
    method.set_trained_steps(*steps);
    SetPoint(static_cast<double>(*steps), figures[0], *method.add_learning_curve());
  }
  method.set_runs(RunsOf(AtLongestTraining(scores)));
  method.set_iqm(figures[0].value);
  method.set_mean(figures[1].value);
  method.set_median(figures[2].value);
  if (metric.kind == Metric::Kind::kAmount) figures[3] = {.value = NAN};
  method.set_optimality_gap(figures[3].value);
  if (const Interval& found = figures[0].interval) *method.mutable_iqm_interval() = *found;
  if (const Interval& found = figures[1].interval) *method.mutable_mean_interval() = *found;
  if (const Interval& found = figures[2].interval) *method.mutable_median_interval() = *found;
  if (const Interval& found = figures[3].interval) {
    *method.mutable_optimality_gap_interval() = *found;
  }
  for (const double mean : TaskMeans(AtLongestTraining(scores))) method.add_task_means(mean);
  for (const Values& runs : AtLongestTraining(scores)) {
    method.mutable_values()->Add(runs.begin(), runs.end());
  }
  AddProfile(AtLongestTraining(scores), range, metric, method);
  return method;
}

}  // namespace

absl::StatusOr<v1::Aggregate> Aggregate(
    const google::protobuf::RepeatedPtrField<v1::MethodRuns>& methods, FileSource& files,
    const Metric& metric) {
  XW_ASSIGN_OR_RETURN(RunScores scores, SortRuns(methods, files, metric));
  // The profiles span this. More power can score more than 1, and a total can be below 0.
  Extremes range = {0, 1};
  for (RunScores::Method& method : scores.methods) {
    for (auto& [steps, matrix] : method.by_trained_steps) {
      for (Values& runs : matrix) {
        for (double& score : runs) score /= DivisorOf(metric);
      }
    }
    range = Spanning(range, AtLongestTraining(method));
  }
  v1::Aggregate aggregate;
  aggregate.set_metric(metric.name);
  aggregate.mutable_tasks()->Add(scores.tasks.begin(), scores.tasks.end());
  aggregate.mutable_notes()->Add(scores.notes.begin(), scores.notes.end());
  for (const RunScores::Method& method : scores.methods) {
    for (const RunScores::Method& earlier :
         std::span(scores.methods).first(aggregate.methods_size())) {
      const Estimate chance =
          metric.higher_is_better()
              ? ChanceOfMore(AtLongestTraining(method), AtLongestTraining(earlier))
              : ChanceOfMore(AtLongestTraining(earlier), AtLongestTraining(method));
      v1::Aggregate::Comparison& comparison = *aggregate.add_comparisons();
      comparison.set_method(method.name);
      comparison.set_baseline(earlier.name);
      comparison.set_probability_of_improvement(chance.value);
      if (chance.interval) *comparison.mutable_probability_interval() = *chance.interval;
    }
    *aggregate.add_methods() = Describe(method, range, metric);
  }
  return aggregate;
}

}  // namespace xworld
