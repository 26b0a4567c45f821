// Adam, and Muon for the hidden layers' matrices. Muon takes the momentum of a matrix and sets all
// its singular values near 1, so that a step moves as far in rare directions as in common ones.

#ifndef XWORLD_TRAIN_LEARNER_OPTIMIZER_H_
#define XWORLD_TRAIN_LEARNER_OPTIMIZER_H_

#include <span>
#include <vector>

#include "base/thread_pool.h"
#include "train/learner/network.h"

namespace xworld::learner {

struct OptimizerSettings {
  bool muon;
  float adam_rate;
  float muon_rate;
  float muon_momentum;
  float muon_decay;
  float max_gradient_norm;
};

class Optimizer {
 public:
  Optimizer(const OptimizerSettings& settings, Network& network);

  // `pace` scales both rates. Returns the gradient's norm before it was clipped.
  float Step(std::span<float> gradient, float pace, ThreadPool& pool);

  // Lists all that it carries from step to step.
  std::vector<std::span<float>> State() { return {momentum_, squares_, start_shares_}; }

 private:
  void StepMuon(const Block& block, std::span<const float> gradient, float pace);
  void StepAdam(std::span<const float> gradient, float pace);

  OptimizerSettings settings_;
  std::span<float> parameters_;
  std::vector<Block> muon_blocks_;  // Adam has the parameters after these.
  std::vector<float> momentum_;
  std::vector<float> squares_;
  // These are the shares that the initial zeros still have in Adam's two averages.
  std::array<float, 2> start_shares_ = {1, 1};
};

}  // namespace xworld::learner

#endif  // XWORLD_TRAIN_LEARNER_OPTIMIZER_H_
