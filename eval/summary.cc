#include "eval/summary.h"

#include <algorithm>
#include <numeric>
#include <vector>

namespace xworld {
namespace {

double Mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

}  // namespace

v1::AgentSummary Summarise(std::span<const v1::EpisodeRecord> episodes) {
  std::vector<double> scores;
  for (const v1::EpisodeRecord& episode : episodes) scores.push_back(episode.score());
  std::ranges::sort(scores);
  const size_t n = scores.size();

  v1::AgentSummary summary;
  summary.set_episodes(static_cast<int32_t>(n));
  summary.set_worst_seed(std::ranges::min_element(episodes, {}, &v1::EpisodeRecord::score)->seed());
  v1::ScoreSummary& score = *summary.mutable_score();
  score.set_mean(Mean(scores));
  score.set_iqm(Mean(std::span(scores).subspan(n / 4, n - 2 * (n / 4))));
  score.set_median((scores[(n - 1) / 2] + scores[n / 2]) / 2);
  score.set_min(scores.front());
  score.set_max(scores.back());

  const auto count = [&](v1::Ending ending) {
    return static_cast<int32_t>(std::ranges::count(episodes, ending, &v1::EpisodeRecord::ending));
  };
  v1::EndingCounts& endings = *summary.mutable_endings();
  endings.set_time_limit(count(v1::TIME_LIMIT));
  endings.set_rival(count(v1::RIVAL));
  endings.set_meteor(count(v1::METEOR));
  endings.set_edge(count(v1::EDGE));
  endings.set_hole(count(v1::HOLE));
  return summary;
}

}  // namespace xworld
