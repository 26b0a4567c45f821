#include "eval/stats/summary.h"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <vector>

#include "base/status.h"
#include "base/version.h"
#include "env/batch/terms.h"
#include "eval/run/metrics.h"
#include "eval/stats/compare.h"
#include "eval/stats/intervals.h"
#include "eval/stats/statistics.h"

namespace xworld {
namespace {

// A summary lists this many of the worst episodes, and a typical one for each solo ending.
constexpr int kWorstEpisodes = 3;
constexpr int kTypicalEpisodes = 5;

template <int kPercent>
double Percentile(std::span<const double> sorted) {
  return Quantile(sorted, kPercent / 100.0);
}

v1::ScoreSummary SummariseScores(std::span<const double> sorted) {
  v1::ScoreSummary score;
  score.set_mean(Mean(sorted));
  score.set_iqm(InterquartileMean(sorted));
  score.set_median(Percentile<50>(sorted));
  score.set_q10(Percentile<10>(sorted));
  score.set_q01(Percentile<1>(sorted));
  score.set_min(sorted.front());
  score.set_max(sorted.back());
  const std::vector<Interval> means =
      MeanIntervals(sorted, /*also_iqm=*/true, Extremes{0, sorted.back()});
  if (const Interval& found = means[0]) *score.mutable_mean_interval() = *found;
  if (const Interval& found = means[1]) *score.mutable_iqm_interval() = *found;
  if (const Interval found = QuantileInterval(sorted, 0.5)) {
    *score.mutable_median_interval() = *found;
  }
  if (const Interval found = QuantileInterval(sorted, 0.1)) *score.mutable_q10_interval() = *found;
  if (const Interval found = QuantileInterval(sorted, 0.01)) *score.mutable_q01_interval() = *found;
  return score;
}

v1::EndingCounts CountEndings(const Records& episodes) {
  const auto count = [&](v1::Ending ending) {
    return static_cast<int32_t>(std::ranges::count(episodes, ending, &v1::EpisodeRecord::ending));
  };
  v1::EndingCounts endings;
  endings.set_time_limit(count(v1::TIME_LIMIT));
  endings.set_rival(count(v1::RIVAL));
  endings.set_meteor(count(v1::METEOR));
  endings.set_edge(count(v1::EDGE));
  endings.set_hole(count(v1::HOLE));
  return endings;
}

void PickEpisodes(const Records& episodes, v1::AgentSummary& summary) {
  std::vector<int> order(episodes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int episode) { return episodes[episode].score(); });
  std::array<std::vector<int>, v1::Ending_ARRAYSIZE> by_ending;
  for (const int episode : order) {
    if (summary.worst_episodes_size() < kWorstEpisodes) summary.add_worst_episodes(episode);
    by_ending[episodes[episode].ending()].push_back(episode);
  }
  std::ranges::stable_sort(by_ending, std::greater(), &std::vector<int>::size);
  for (const std::vector<int>& alike : std::span(by_ending).first(kTypicalEpisodes)) {
    if (!alike.empty()) summary.add_typical_episodes(alike[(alike.size() - 1) / 2]);
  }
}

}  // namespace

std::vector<double> SortedScores(const Records& records) {
  std::vector<double> scores(records.size());
  std::ranges::transform(records, scores.begin(), &v1::EpisodeRecord::score);
  std::ranges::sort(scores);
  return scores;
}

void Summarise(v1::AgentSummary& summary) {
  const Records& episodes = summary.records();
  const std::vector<double> scores = SortedScores(episodes);
  summary.clear_survival();
  summary.clear_worst_episodes();
  summary.clear_typical_episodes();
  summary.set_episodes(episodes.size());
  *summary.mutable_score() = SummariseScores(scores);
  *summary.mutable_endings() = CountEndings(episodes);
  PickEpisodes(episodes, summary);
  summary.set_contacts_per_episode(FindMetric("contacts")->MeanOver(summary, episodes.size()));
  summary.clear_totals();
  for (int i = 0; i < kTotalCount && HaveTotals(episodes); ++i) {
    double sum = 0;
    for (const v1::EpisodeRecord& episode : episodes) sum += TotalOf(episode.totals(), i);
    SetTotal(i, sum / episodes.size(), *summary.mutable_totals());
  }
  for (const double distance : {1e3, 2e3, 5e3, 1e4, 2e4, 3e4, 4e4, 5e4, 6e4, 7e4}) {
    v1::Survival& survival = *summary.add_survival();
    survival.set_distance(distance);
    const auto reached = scores.end() - std::ranges::lower_bound(scores, distance);
    survival.set_share(static_cast<double>(reached) / static_cast<double>(scores.size()));
  }
}

absl::StatusOr<v1::Report> MakeReport(const v1::Plan& plan, std::vector<Records> records) {
  v1::Report report;
  *report.mutable_config() = plan.config();
  report.set_config_name(plan.config_name());
  report.set_seed(plan.seed());
  report.set_suite(plan.suite());
  *report.mutable_point() = plan.point();
  if (plan.has_trained_steps()) report.set_trained_steps(plan.trained_steps());
  if (plan.has_scenario()) *report.mutable_scenario() = plan.scenario();
  if (plan.has_temperature()) report.set_temperature(plan.temperature());
  report.set_xworld_version(kVersion);
  report.set_interval_method(kIntervalMethod);
  for (int i = 0; i < plan.agents_size(); ++i) {
    v1::AgentSummary& summary = *report.add_agents();
    summary.mutable_records()->Swap(&records[i]);
    Summarise(summary);
    summary.set_name(plan.agents(i).name());
    summary.set_sees_true_state(plan.agents(i).sees_true_state());
    summary.set_replay_folder(plan.agents(i).replay_folder());
    summary.set_fingerprint(plan.agents(i).fingerprint());
    for (int earlier = 0; earlier < i; ++earlier) {
      XW_ASSIGN_OR_RETURN(*report.add_comparisons(), Compare(summary, report.agents(earlier)));
    }
  }
  return report;
}

void UseEarlierIntervals(int method, v1::Report& report) {
  report.set_interval_method(method);
  auto comparison = report.mutable_comparisons()->begin();
  for (int i = 0; i < report.agents_size(); ++i) {
    const std::vector<double> scores = SortedScores(report.agents(i).records());
    v1::ScoreSummary& score = *report.mutable_agents(i)->mutable_score();
    if (method == 0) {
      *score.mutable_mean_interval() = PercentileInterval(scores, Mean);
      *score.mutable_iqm_interval() = PercentileInterval(scores, InterquartileMean);
      *score.mutable_median_interval() = PercentileInterval(scores, Percentile<50>);
      *score.mutable_q10_interval() = PercentileInterval(scores, Percentile<10>);
      *score.mutable_q01_interval() = PercentileInterval(scores, Percentile<1>);
    } else if (const Interval mean = MeanIntervals(scores, /*also_iqm=*/false, {})[0]) {
      *score.mutable_mean_interval() = *mean;
    }
    for (int earlier = 0; earlier < i; ++earlier, ++comparison) {
      const std::vector<double> leads = Leads(report.agents(i), report.agents(earlier));
      if (method == 0) {
        comparison->clear_episodes();
        *comparison->mutable_difference_interval() = PercentileInterval(leads, Mean);
        *comparison->mutable_probability_interval() = PercentileInterval(leads, ShareWon);
      } else if (const Interval lead = MeanIntervals(leads, /*also_iqm=*/false, {})[0]) {
        *comparison->mutable_difference_interval() = *lead;
      }
    }
  }
}

}  // namespace xworld
