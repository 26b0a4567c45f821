// How often each interval holds the truth, when few episodes or runs are drawn from the scores that
// the built-in agents really get. It prints each figure.

#include <iostream>
#include <map>
#include <numeric>
#include <random>
#include <vector>

#include "absl/log/check.h"
#include "agents/registry.h"
#include "configs/loader.h"
#include "env/rules/random.h"
#include "eval/run/play.h"
#include "eval/stats/aggregate.h"
#include "eval/stats/compare.h"
#include "eval/stats/intervals.h"
#include "eval/stats/summary.h"
#include "gtest/gtest.h"

namespace xworld {
namespace {

using Scores = std::vector<double>;

constexpr int kEpisodes = 512;
constexpr int kTrials = 300;

Scores Play(const std::string& agent, const std::string& preset) {
  ThreadPool pool(1);
  const auto engine = *Engine::Create(
      {.config = *LoadConfig(preset), .num_envs = kEpisodes, .autoreset = v1::DISABLED}, pool);
  std::vector<uint64_t> seeds(kEpisodes);
  for (int i = 0; i < kEpisodes; ++i) seeds[i] = EvaluationSeed(0, i);
  const auto driver = *MakeBuiltInAgent(agent, engine->spec(), pool);
  SeedList list(*engine, engine->spec(), seeds);
  while (!list.Done()) CHECK_OK(list.Step(*driver));
  Scores scores(kEpisodes);
  for (const v1::Episode& each : list.news().ended) scores[each.index()] = each.record().score();
  return scores;
}

// They range from crashing early to seldom crashing at all.
const std::vector<std::pair<std::string, Scores>>& Populations() {
  static const std::vector<std::pair<std::string, Scores>> populations = {
      {"throttle", Play("throttle", "normal")},   {"scripted in storm", Play("scripted", "storm")},
      {"trained on ice", Play("trained", "ice")}, {"scripted", Play("scripted", "normal")},
      {"trained", Play("trained", "normal")},     {"racer", Play("racer", "normal")}};
  return populations;
}

class Tally {
 public:
  void Count(const std::string& figure, bool given, const v1::Interval& interval, double truth) {
    if (given) held_[figure] += int{interval.low() <= truth && truth <= interval.high()};
  }

  size_t figures() const { return held_.size(); }

  void ExpectNineInTen(const std::string& what) const {
    for (const auto& [figure, held] : held_) {
      std::cout << what << ", " << figure << ": " << 100 * held / kTrials << "%\n";
      EXPECT_GE(held, 0.9 * kTrials) << what << ", " << figure;
    }
  }

 private:
  std::map<std::string, int> held_;
};

std::vector<int> Draw(int count, std::mt19937& dice) {
  std::vector<int> picks(count);
  for (int& pick : picks) pick = static_cast<int>(dice() % kEpisodes);
  return picks;
}

v1::AgentSummary SummaryOf(const Scores& scores, const std::vector<int>& picks) {
  v1::AgentSummary summary;
  for (const int pick : picks) summary.add_records()->set_score(scores[pick]);
  Summarise(summary);
  return summary;
}

// Each pick is a training run, which gets the same score on all tasks.
v1::Aggregate AggregateOf(const Scores& scores, const std::vector<int>& picks, const Scores& others,
                          const std::vector<int>& others_picks) {
  google::protobuf::RepeatedPtrField<v1::MethodRuns> methods;
  for (const auto& [all, chosen] : {std::pair{&others, &others_picks}, {&scores, &picks}}) {
    v1::MethodRuns& method = *methods.Add();
    method.set_name(absl::StrCat(methods.size()));
    for (size_t i = 0; i < 2 * chosen->size(); ++i) {
      v1::MethodRuns::Run& run = *method.add_runs();
      run.set_source("a run");
      run.mutable_report()->mutable_config()->set_extra(i % 2 == 0);
      v1::AgentSummary& agent = *run.mutable_report()->add_agents();
      agent.set_fingerprint(absl::StrCat(method.name(), " ", i / 2));
      agent.mutable_score()->set_mean((*all)[(*chosen)[i / 2]]);
    }
  }
  return *Aggregate(methods, Disk());
}

std::vector<int> All() {
  std::vector<int> all(kEpisodes);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

TEST(CoverageTest, OverEpisodes) {
  std::mt19937 dice(0);  // NOLINT(bugprone-random-generator-seed): tests repeat.
  const Scores* previous = &Populations().back().second;
  for (const auto& [name, scores] : Populations()) {
    const v1::ScoreSummary truth = SummaryOf(scores, All()).score();
    const v1::Comparison lead = *Compare(SummaryOf(scores, All()), SummaryOf(*previous, All()));
    for (const int episodes : {2, 3, 5, 10, 16, 30}) {
      Tally tally;
      for (int trial = 0; trial < kTrials; ++trial) {
        const std::vector<int> picks = Draw(episodes, dice);
        const v1::AgentSummary agent = SummaryOf(scores, picks);
        const v1::ScoreSummary& s = agent.score();
        tally.Count("mean", s.has_mean_interval(), s.mean_interval(), truth.mean());
        tally.Count("IQM", s.has_iqm_interval(), s.iqm_interval(), truth.iqm());
        tally.Count("median", s.has_median_interval(), s.median_interval(), truth.median());
        tally.Count("lowest 10%", s.has_q10_interval(), s.q10_interval(), truth.q10());
        tally.Count("lowest 1%", s.has_q01_interval(), s.q01_interval(), truth.q01());
        const v1::Comparison c = *Compare(agent, SummaryOf(*previous, picks));
        tally.Count("difference", c.has_difference_interval(), c.difference_interval(),
                    lead.difference());
        tally.Count("scores more on", true, c.probability_interval(),
                    lead.probability_of_improvement());
      }
      EXPECT_EQ(tally.figures() == 7, episodes >= 16);
      tally.ExpectNineInTen(absl::StrCat(episodes, " episodes of ", name));
    }
    previous = &scores;
  }
}

TEST(CoverageTest, OverTrainingRuns) {
  std::mt19937 dice(0);  // NOLINT(bugprone-random-generator-seed): tests repeat.
  const Scores* previous = &Populations().back().second;
  for (const auto& [name, scores] : Populations()) {
    const v1::Aggregate whole = AggregateOf(scores, All(), *previous, All());
    const v1::Aggregate::Method& truth = whole.methods(1);
    for (const int runs : {2, 3, 5, 10, 30}) {
      Tally tally;
      for (int trial = 0; trial < kTrials; ++trial) {
        const std::vector<int> picks = Draw(runs, dice);
        const v1::Aggregate found = AggregateOf(scores, picks, *previous, Draw(runs, dice));
        const v1::Aggregate::Method& m = found.methods(1);
        tally.Count("IQM", m.has_iqm_interval(), m.iqm_interval(), truth.iqm());
        tally.Count("mean", m.has_mean_interval(), m.mean_interval(), truth.mean());
        tally.Count("median", m.has_median_interval(), m.median_interval(), truth.median());
        tally.Count("gap", m.has_optimality_gap_interval(), m.optimality_gap_interval(),
                    truth.optimality_gap());
        tally.Count("profile", m.profile(30).has_interval(), m.profile(30).interval(),
                    truth.profile(30).y());
        const v1::Aggregate::Comparison& c = found.comparisons(0);
        tally.Count("improvement", c.has_probability_interval(), c.probability_interval(),
                    whole.comparisons(0).probability_of_improvement());
      }
      EXPECT_EQ(tally.figures(), runs < kFewestRuns ? 0 : 6);
      tally.ExpectNineInTen(absl::StrCat(runs, " runs like ", name));
    }
    previous = &scores;
  }
}

}  // namespace
}  // namespace xworld
