#include "eval/summary.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "configs/status.h"
#include "eval/statistics.h"
#include "google/protobuf/util/message_differencer.h"

namespace xworld {
namespace {

template <int kPercent>
double Percentile(std::span<const double> sorted) {
  return Quantile(sorted, kPercent / 100.0);
}

v1::ScoreSummary SummariseScores(std::span<const double> sorted) {
  const std::vector<v1::Interval> intervals =
      Bootstrap(sorted, {Mean, InterquartileMean, Percentile<50>, Percentile<10>, Percentile<1>});
  v1::ScoreSummary score;
  score.set_mean(Mean(sorted));
  score.set_iqm(InterquartileMean(sorted));
  score.set_median(Percentile<50>(sorted));
  score.set_q10(Percentile<10>(sorted));
  score.set_q01(Percentile<1>(sorted));
  score.set_min(sorted.front());
  score.set_max(sorted.back());
  *score.mutable_mean_interval() = intervals[0];
  *score.mutable_iqm_interval() = intervals[1];
  *score.mutable_median_interval() = intervals[2];
  *score.mutable_q10_interval() = intervals[3];
  *score.mutable_q01_interval() = intervals[4];
  return score;
}

v1::EndingCounts CountEndings(std::span<const v1::EpisodeRecord> episodes) {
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

// The keys that decide how an episode goes. What an agent sees, and is rewarded for, do not.
v1::Config WorldOf(v1::Config config) {
  config.clear_observation();
  config.clear_observation_version();
  config.clear_camera();
  config.clear_reward();
  return config;
}

}  // namespace

v1::AgentSummary Summarise(std::span<const v1::EpisodeRecord> episodes) {
  std::vector<double> scores;
  std::vector<double> contacts;
  for (const v1::EpisodeRecord& episode : episodes) {
    scores.push_back(episode.score());
    contacts.push_back(episode.contacts());
  }
  std::ranges::sort(scores);

  v1::AgentSummary summary;
  summary.set_episodes(static_cast<int32_t>(episodes.size()));
  *summary.mutable_score() = SummariseScores(scores);
  *summary.mutable_endings() = CountEndings(episodes);
  summary.set_worst_seed(std::ranges::min_element(episodes, {}, &v1::EpisodeRecord::score)->seed());
  summary.set_contacts_per_episode(Mean(contacts));
  for (const double distance : {1e3, 2e3, 5e3, 1e4, 2e4, 3e4, 4e4, 5e4, 6e4, 7e4}) {
    v1::Survival& survival = *summary.add_survival();
    survival.set_distance(distance);
    const auto reached = scores.end() - std::ranges::lower_bound(scores, distance);
    survival.set_share(static_cast<double>(reached) / static_cast<double>(scores.size()));
  }
  summary.mutable_records()->Add(episodes.begin(), episodes.end());
  return summary;
}

absl::StatusOr<v1::Comparison> Compare(const v1::AgentSummary& agent,
                                       const v1::AgentSummary& baseline) {
  if (agent.records().empty() ||
      !std::ranges::equal(agent.records(), baseline.records(), {}, &v1::EpisodeRecord::seed,
                          &v1::EpisodeRecord::seed)) {
    return Invalid(
        "the seeds differ, so the episodes cannot be paired; play both with the same --seed and "
        "--episodes");
  }
  std::vector<double> differences;
  differences.reserve(agent.records_size());
  for (int i = 0; i < agent.records_size(); ++i) {
    differences.push_back(agent.records(i).score() - baseline.records(i).score());
  }
  std::ranges::sort(differences);
  const Statistic share_won = [](std::span<const double> sorted) {
    const auto ties = std::ranges::equal_range(sorted, 0.0);
    return (static_cast<double>(sorted.end() - ties.end()) + static_cast<double>(ties.size()) / 2) /
           static_cast<double>(sorted.size());
  };
  const std::vector<v1::Interval> intervals = Bootstrap(differences, {Mean, share_won});
  v1::Comparison comparison;
  comparison.set_agent(agent.name());
  comparison.set_baseline(baseline.name());
  comparison.set_difference(Mean(differences));
  comparison.set_probability_of_improvement(share_won(differences));
  *comparison.mutable_difference_interval() = intervals[0];
  *comparison.mutable_probability_interval() = intervals[1];
  return comparison;
}

absl::StatusOr<v1::Comparisons> Compare(const v1::Report& run, const v1::Report& baseline) {
  std::string differences;
  bool same_world;
  {
    google::protobuf::util::MessageDifferencer
        differencer;  // It writes its report as it goes away.
    differencer.ReportDifferencesToString(&differences);
    same_world = differencer.Compare(WorldOf(baseline.config()), WorldOf(run.config()));
  }
  if (!same_world) return Invalid("the configs differ:\n", absl::StripAsciiWhitespace(differences));
  v1::Comparisons comparisons;
  for (const v1::AgentSummary& agent : run.agents()) {
    for (const v1::AgentSummary& other : baseline.agents()) {
      XW_ASSIGN_OR_RETURN(*comparisons.add_comparisons(), Compare(agent, other));
    }
  }
  return comparisons;
}

}  // namespace xworld
