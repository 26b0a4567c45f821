// Bradley-Terry ratings, which do not depend on the order of the results.

#ifndef XWORLD_EVAL_STATS_RATINGS_H_
#define XWORLD_EVAL_STATS_RATINGS_H_

#include <span>
#include <vector>

#include "eval/stats/intervals.h"

namespace xworld {

// One agent placed better than another, this often.
struct Win {
  int winner;
  int loser;
  int times;
};

// An agent, or a pair, that took part in fewer rounds has no interval.
inline constexpr int kFewestRounds = 5;

struct Ratings {
  std::vector<Estimate> ratings;  // With a mean of 0, and 400 for odds of 10 to 1.
  // The share of its meetings with a later agent that an agent won. It is NaN if they never met.
  std::vector<std::vector<Estimate>> shares;
};

// The results within one of `rounds` may depend on each other, so the intervals resample whole
// rounds. Each agent is also taken to have half a win and half a loss, shared among all the others,
// which keeps an unbeaten one finite.
Ratings Rate(int agents, std::span<const std::vector<Win>> rounds);

}  // namespace xworld

#endif  // XWORLD_EVAL_STATS_RATINGS_H_
