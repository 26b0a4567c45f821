#include "eval/stats/ratings.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <set>

#include "base/cancel_scope.h"
#include "env/rules/random.h"
#include "eval/stats/intervals.h"
#include "eval/stats/statistics.h"

namespace xworld {
namespace {

using Matrix = std::vector<std::vector<double>>;  // The row's wins over the column.

constexpr double kPrior = 0.5;
constexpr int kMostIterations = 500;

// Fits the ratings by Newman's iteration (2023), which converges far sooner than Zermelo's.
std::vector<double> Fit(const Matrix& wins) {
  std::vector<double> strengths(wins.size(), 1);
  double change = 1;
  for (int iteration = 0; iteration < kMostIterations && change > 1e-7; ++iteration) {
    change = 0;
    for (size_t i = 0; i < wins.size(); ++i) {
      double won = 0;
      double lost = 0;
      for (size_t j = 0; j < wins.size(); ++j) {
        won += wins[i][j] * strengths[j] / (strengths[i] + strengths[j]);
        lost += wins[j][i] / (strengths[i] + strengths[j]);
      }
      change = std::max(change, std::abs(won / lost / strengths[i] - 1));
      strengths[i] = won / lost;
    }
  }
  for (double& strength : strengths) strength = 400 * std::log10(strength);
  const double mean = Mean(strengths);
  // Rounding hides how machines' logarithms differ.
  for (double& rating : strengths) rating = std::round(10 * (rating - mean)) / 10 + 0.0;
  return strengths;
}

void Add(const std::vector<Win>& round, Matrix& wins) {
  for (const Win& win : round) wins[win.winner][win.loser] += win.times;
}

Matrix WithPrior(Matrix wins, const auto& weight) {
  for (size_t i = 0; i < wins.size(); ++i) {
    for (size_t j = 0; j < wins.size(); ++j) {
      if (i != j) wins[i][j] += weight() * kPrior / static_cast<double>(wins.size() - 1);
    }
  }
  return wins;
}

double Share(const Matrix& wins, int i, int j) { return wins[i][j] / (wins[i][j] + wins[j][i]); }

// Counts the rounds in which each pair met. An agent meets itself in all of its own.
Matrix CountRounds(int agents, std::span<const std::vector<Win>> rounds) {
  Matrix counts(agents, std::vector<double>(agents));
  for (const std::vector<Win>& round : rounds) {
    std::set<std::pair<int, int>> pairs;
    for (const auto& [a, b, times] : round) pairs.insert({{a, b}, {b, a}, {a, a}, {b, b}});
    for (const auto& [a, b] : pairs) ++counts[a][b];
  }
  return counts;
}

// Gives an agent's rating if it had lost, or won, all its meetings in a few more rounds.
double WithUnseen(Matrix wins, int agent, double rounds, bool won) {
  for (int other = 0; other < std::ssize(wins); ++other) {
    const double meetings = (wins[agent][other] + wins[other][agent]) / std::max(rounds, 1.0);
    (won ? wins[agent][other] : wins[other][agent]) += kUnseenOutcomes * meetings;
  }
  return Fit(wins)[agent];
}

v1::Interval Rounded(v1::Interval interval, double steps) {
  interval.set_low(std::round(steps * interval.low()) / steps);
  interval.set_high(std::round(steps * interval.high()) / steps);
  return interval;
}

// `unseen` are the figures that unseen outcomes would give, and `steps` says how finely to round.
Estimate MakeEstimate(double value, std::vector<double>& resampled, Extremes range, Extremes unseen,
                      double rounds, double steps) {
  if (rounds < kFewestRounds) return {.value = value};
  v1::Interval interval =
      Rounded(Widened(CentralInterval(resampled), value, rounds, range.low, range.high), steps);
  for (const double other : {value, unseen.low, unseen.high}) Include(other, interval);
  return {value, interval};
}

}  // namespace

Ratings Rate(int agents, std::span<const std::vector<Win>> rounds) {
  const Matrix none(agents, std::vector<double>(agents));
  uint64_t draws = 0;
  const auto draw = [&draws] { return Mix(++draws * kGoldenGamma) >> 32; };
  // The prior is drawn too: by resampling alone, an unbeaten agent's figures would never move.
  const auto exponential = [&] { return -std::log((static_cast<double>(draw()) + 0.5) * 0x1p-32); };

  Matrix ratings(agents);
  std::vector<Matrix> shares(agents, Matrix(agents));
  for (int resample = 0; resample < kResamples; ++resample) {
    CancelScope::Check();
    Matrix wins = none;
    for (size_t i = 0; i < rounds.size(); ++i) Add(rounds[draw() * rounds.size() >> 32], wins);
    wins = WithPrior(wins, exponential);
    const std::vector<double> fitted = Fit(wins);
    for (int i = 0; i < agents; ++i) {
      ratings[i].push_back(fitted[i]);
      for (int j = i + 1; j < agents; ++j) shares[i][j].push_back(Share(wins, i, j));
    }
  }

  Matrix wins = none;
  for (const std::vector<Win>& round : rounds) Add(round, wins);
  const Matrix padded = WithPrior(wins, [] { return 1.0; });
  const std::vector<double> fitted = Fit(padded);
  const Matrix met = CountRounds(agents, rounds);
  Ratings found = {.shares = std::vector(agents, std::vector<Estimate>(agents))};
  for (int i = 0; i < agents; ++i) {
    const Extremes unseen = {WithUnseen(padded, i, met[i][i], /*won=*/false),
                             WithUnseen(padded, i, met[i][i], /*won=*/true)};
    found.ratings.push_back(
        MakeEstimate(fitted[i], ratings[i], {-HUGE_VAL, HUGE_VAL}, unseen, met[i][i], 10));
    for (int j = i + 1; j < agents; ++j) {
      const double share = Share(wins, i, j);
      const double seen = met[i][j] / (met[i][j] + kUnseenOutcomes);
      found.shares[i][j] = MakeEstimate(share, shares[i][j], {0, 1},
                                        {share * seen, 1 - (1 - share) * seen}, met[i][j], 10'000);
    }
  }
  return found;
}

}  // namespace xworld
