#include "eval/stats/aggregate.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "base/cancel_scope.h"
#include "base/status.h"
#include "eval/stats/intervals.h"
#include "eval/stats/run_scores.h"
#include "eval/stats/statistics.h"

namespace xworld {
namespace {

using Values = std::vector<double>;

constexpr int kProfileSteps = 100;

struct Estimate {
  double value;
  Interval interval;
};

// Works out some figures of some matrices, and the percentile intervals that they have when each
// task's runs are resampled by themselves.
std::vector<Estimate> Bootstrap(const std::vector<Matrix>& matrices, const auto& figures_of) {
  std::vector<Estimate> estimates;
  for (const double value : figures_of(matrices)) estimates.push_back({.value = value});
  if (std::ranges::any_of(matrices, [](const Matrix& matrix) { return matrix[0].size() < 2; })) {
    return estimates;
  }
  std::vector<Values> seen(estimates.size());
  std::vector<Matrix> drawn = matrices;
  Resampler resampler;
  for (int round = 0; round < kResamples; ++round) {
    CancelScope::Check();
    for (size_t i = 0; i < matrices.size(); ++i) {
      for (size_t task = 0; task < matrices[i].size(); ++task) {
        resampler.Draw(matrices[i][task], drawn[i][task]);
      }
    }
    const Values figures = figures_of(drawn);
    for (size_t i = 0; i < figures.size(); ++i) seen[i].push_back(figures[i]);
  }
  for (size_t i = 0; i < seen.size(); ++i) estimates[i].interval = Middle(seen[i]);
  return estimates;
}

Values Pooled(const Matrix& matrix) {
  Values all;
  for (const Values& runs : matrix) all.insert(all.end(), runs.begin(), runs.end());
  std::ranges::sort(all);
  return all;
}

Values TaskMeans(const Matrix& matrix) {
  Values means(matrix.size());
  std::ranges::transform(matrix, means.begin(), Mean);
  return means;
}

// The IQM, mean, median and optimality gap.
Values Headlines(const std::vector<Matrix>& one) {
  Values all = Pooled(one[0]);
  Values means = TaskMeans(one[0]);
  std::ranges::sort(means);
  const double iqm = InterquartileMean(all);
  for (double& score : all) score = std::min(score, 1.0);
  return {iqm, Mean(means), Quantile(means, 0.5), 1 - Mean(all)};
}

// Mann and Whitney's U as a share of all pairs, averaged over the tasks.
Values ProbabilityOfImprovement(const std::vector<Matrix>& two) {
  Values shares;
  for (size_t task = 0; task < two[0].size(); ++task) {
    const Values& others = two[1][task];
    double halves = 0;
    for (const double score : two[0][task]) {
      const auto ties = std::ranges::equal_range(others, score);
      halves +=
          static_cast<double>((ties.begin() - others.begin()) + (ties.end() - others.begin()));
    }
    shares.push_back(halves / static_cast<double>(2 * others.size() * two[0][task].size()));
  }
  return {Mean(shares)};
}

void SetPoint(double x, const Estimate& estimate, v1::Aggregate::Point& point) {
  point.set_x(x);
  point.set_y(estimate.value);
  if (estimate.interval) *point.mutable_interval() = *estimate.interval;
}

void AddProfile(const Matrix& matrix, double top, v1::Aggregate::Method& method) {
  const auto threshold = [top](int step) { return top * step / kProfileSteps; };
  const std::vector<Estimate> shares = Bootstrap({matrix}, [&](const std::vector<Matrix>& one) {
    const Values all = Pooled(one[0]);
    Values above;
    for (int step = 0; step <= kProfileSteps; ++step) {
      above.push_back(
          static_cast<double>(all.end() - std::ranges::upper_bound(all, threshold(step))) /
          static_cast<double>(all.size()));
    }
    return above;
  });
  for (int step = 0; step <= kProfileSteps; ++step) {
    SetPoint(threshold(step), shares[step], *method.add_profile());
  }
}

const Matrix& Last(const RunScores::Method& method) {
  return method.by_trained_steps.rbegin()->second;
}

v1::Aggregate::Method Describe(const RunScores::Method& scores, double top) {
  v1::Aggregate::Method method;
  method.set_name(scores.name);
  std::vector<Estimate> figures;
  for (const auto& [steps, matrix] : scores.by_trained_steps) {
    figures = Bootstrap({matrix}, Headlines);
    if (!steps) continue;
    method.set_trained_steps(*steps);
    SetPoint(static_cast<double>(*steps), figures[0], *method.add_learning_curve());
  }
  method.set_runs(static_cast<int32_t>(Last(scores)[0].size()));
  method.set_iqm(figures[0].value);
  method.set_mean(figures[1].value);
  method.set_median(figures[2].value);
  method.set_optimality_gap(figures[3].value);
  if (const Interval& found = figures[0].interval) *method.mutable_iqm_interval() = *found;
  if (const Interval& found = figures[1].interval) *method.mutable_mean_interval() = *found;
  if (const Interval& found = figures[2].interval) *method.mutable_median_interval() = *found;
  if (const Interval& found = figures[3].interval) {
    *method.mutable_optimality_gap_interval() = *found;
  }
  for (const double mean : TaskMeans(Last(scores))) method.add_task_means(mean);
  AddProfile(Last(scores), top, method);
  return method;
}

}  // namespace

absl::StatusOr<v1::Aggregate> Aggregate(
    const google::protobuf::RepeatedPtrField<v1::MethodRuns>& methods, FileSource& files) {
  XW_ASSIGN_OR_RETURN(RunScores scores, SortRuns(methods, files));
  double top = 1;  // The profiles end here. More power can score more than 1.
  for (RunScores::Method& method : scores.methods) {
    for (auto& [steps, matrix] : method.by_trained_steps) {
      for (Values& runs : matrix) {
        for (double& score : runs) score /= kPerfectScore;
      }
    }
    top = std::max(top, std::ceil(10 * Pooled(Last(method)).back()) / 10);
  }
  v1::Aggregate aggregate;
  aggregate.mutable_tasks()->Add(scores.tasks.begin(), scores.tasks.end());
  aggregate.mutable_notes()->Add(scores.notes.begin(), scores.notes.end());
  for (const RunScores::Method& method : scores.methods) {
    for (const RunScores::Method& earlier :
         std::span(scores.methods).first(aggregate.methods_size())) {
      const Estimate chance = Bootstrap({Last(method), Last(earlier)}, ProbabilityOfImprovement)[0];
      v1::Aggregate::Comparison& comparison = *aggregate.add_comparisons();
      comparison.set_method(method.name);
      comparison.set_baseline(earlier.name);
      comparison.set_probability_of_improvement(chance.value);
      if (chance.interval) *comparison.mutable_probability_interval() = *chance.interval;
    }
    *aggregate.add_methods() = Describe(method, top);
  }
  return aggregate;
}

}  // namespace xworld
