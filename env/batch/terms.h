// Sums a player's terms over an episode.

#ifndef XWORLD_ENV_BATCH_TERMS_H_
#define XWORLD_ENV_BATCH_TERMS_H_

#include <array>

#include "env/batch/state.h"
#include "env/rules/game.h"
#include "env/state.pb.h"

namespace xworld {

// It is all doubles, since a checkpoint stores it as those.
struct TermTally {
  // This stands for the first frame of an episode that was under way before anything was counted.
  static constexpr double kBegunBefore = -1;

  static TermTally StartOf(const Game& game, int p);

  // Takes one step's terms.
  void Add(const auto& term_of) {
    for (int term = kFirstCounted; term < kTermCount; ++term) {
      counted[term - kFirstCounted] += term_of(term);
    }
  }

  // `now` is how the player stands, among so many `players`.
  v1::Totals Export(const Standing& now, int players, const Terms& cost) const;

  double start_frame;
  double start_score;
  double start_contacts;
  double was_running;
  std::array<double, kTermCount - kFirstCounted> counted;
};

// The totals' fields are the terms, and then the cost.
inline constexpr int kTotalCount = kTermCount + 1;
std::string_view TotalName(int index);
double TotalOf(const v1::Totals& totals, int index);
void SetTotal(int index, double value, v1::Totals& totals);

}  // namespace xworld

#endif  // XWORLD_ENV_BATCH_TERMS_H_
