// Proximal policy optimisation. An update plays a rollout, estimates its advantages, draws samples
// from it and follows their gradient. Every sum has one fixed order, whatever the threads do.

#ifndef XWORLD_TRAIN_LEARNER_PPO_H_
#define XWORLD_TRAIN_LEARNER_PPO_H_

#include <cstdint>
#include <span>
#include <vector>

#include "base/thread_pool.h"
#include "train/learner/network.h"
#include "train/learner/optimizer.h"

namespace xworld::learner {

// What came of a step in a tile's games. The last two are 0 or 1.
struct Feedback {
  Lanes reward;
  Lanes goes_on;  // The next state has a value, as it also does at a time limit.
  Lanes counts;   // The action mattered, which it does not between two episodes.
};

// kTile games. Observations are written with a row for each.
class GameTile {
 public:
  virtual ~GameTile() = default;
  virtual void Observe(float* observations) = 0;
  // At a time limit it gives the episode's last observation, and the next step does not count.
  virtual void Step(const Decisions& decisions, Feedback& feedback, float* observations) = 0;
};

struct PpoSettings {
  Shape shape;
  bool continuous;
  int horizon;
  int epochs;
  int minibatches;
  float sample_share;
  float discount;
  float gae_lambda;
  LossWeights loss;
  OptimizerSettings optimizer;
  float warmup;
  uint64_t seed;
  int64_t updates;  // The run has this many in all.
};

// Means over an update's samples.
struct UpdateStatistics {
  double reward = 0;
  double entropy = 0;
  double value_error = 0;
  double kl = 0;
  double gradient_norm = 0;  // It is not finite if the run has diverged.
};

class Ppo {
 public:
  // The tiles must outlive this. `start` is a network to go on from, if it is not null.
  Ppo(const PpoSettings& settings, const std::vector<GameTile*>& tiles, const Perceptron* start);

  // The updates must come in the order of their numbers.
  UpdateStatistics Update(int64_t number, ThreadPool& pool);

  Perceptron Export() const { return network_.Export(); }

  // These hold all that it carries from update to update. Restore() is false for another size.
  std::vector<float> Save();
  bool Restore(std::span<const float> saved);

 private:
  struct Step {
    Decisions decisions;
    Feedback feedback;
    Lanes advantage;
  };

  // A tile's steps. The last has only the observation and the value that follow the others.
  struct Rollout {
    GameTile* games;
    AlignedFloats observations;
    std::vector<Step> steps;
  };

  struct Pick {
    const float* observation;
    const Step* step;
    int lane;
    float advantage;
    float weight;
  };

  // The gradient of some of the picks, which one thread sums.
  struct Shard {
    AlignedFloats gradient;
    LossTotals totals;
  };

  void Play(Rollout& rollout, uint64_t dice) const;
  void EstimateAdvantages(Rollout& rollout) const;
  // Lists the steps that count, and returns their mean reward.
  double ListCandidates();
  void DrawPicks(uint64_t dice);
  void Differentiate(std::span<const Pick> picks, const LossWeights& weights, Shard& shard) const;
  void Learn(std::span<const Pick> picks, int64_t number, ThreadPool& pool,
             UpdateStatistics& statistics);
  void FollowInputs(int64_t number);
  void ScaleInputs();
  std::vector<std::span<float>> State();

  const PpoSettings settings_;
  const bool has_start_;
  const TileKernels kernels_ = ChosenTileKernels();
  Network network_;
  Optimizer optimizer_;
  std::vector<float> input_means_;
  std::vector<float> input_squares_;  // These are means too.
  std::vector<Rollout> rollouts_;
  std::vector<Pick> candidates_;
  std::vector<Pick> picks_;
  std::vector<Shard> shards_;
};

}  // namespace xworld::learner

#endif  // XWORLD_TRAIN_LEARNER_PPO_H_
