// Turns a network's outputs into moves.

#ifndef XWORLD_AGENTS_DECIDE_H_
#define XWORLD_AGENTS_DECIDE_H_

#include <atomic>

#include "absl/status/status.h"
#include "agents/agent.h"

namespace xworld {

inline constexpr float kMaxTemperature = 1e6;

// A discrete action is drawn from softmax(scores / temperature), and a continuous one gets Gaussian
// noise of that deviation. At 0 nothing is drawn. The draws follow from the episode's seed and the
// frame, and have the same bits on any machine.
class Decider {
 public:
  // Makes room in `moves` for each row of `seen`.
  Decider(const Timestep& seen, bool discrete, float temperature, Moves& moves);

  // `outputs` are the 36 scores or the continuous action. Rows may be decided on many threads.
  void Decide(ptrdiff_t row, const float* outputs);

  // Takes the softmax of the 36 scores in their place.
  void DecideByProbabilities(ptrdiff_t row, const float* probabilities);

  // Refuses outputs that were NaN.
  absl::Status status() const;

 private:
  const Timestep& seen_;
  const bool discrete_;
  const float temperature_;
  Moves& moves_;
  std::atomic<bool> had_nan_ = false;
};

}  // namespace xworld

#endif  // XWORLD_AGENTS_DECIDE_H_
