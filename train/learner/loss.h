// PPO's loss for one sample, and its gradient by the network's outputs. To try another loss, change
// it here. tests/training/gradient_test.py has the same loss in PyTorch, and compares the two.

#ifndef XWORLD_TRAIN_LEARNER_LOSS_H_
#define XWORLD_TRAIN_LEARNER_LOSS_H_

#include "train/learner/policy.h"

namespace xworld::learner {

struct LossWeights {
  float clip;
  float value;
  float entropy;
  float steer_entropy;
};

struct Sample {
  Action action;
  float old_log_prob;  // It is that of the policy which took the action.
  float advantage;
  float value_target;
};

struct Loss {
  Outputs gradient;
  // These are only reported.
  float entropy;
  float value_error;  // It is squared.
  float kl;
};

// loss = -min(ratio * advantage, clamp(ratio, 1 - clip, 1 + clip) * advantage)
//        + value weight * (value - target)^2 - entropy weights * entropies
// Continuous actions add a pull on their means, which Gaussian::Gradient() describes.
template <typename Driving>
Loss PpoLoss(const Outputs& out, const Sample& sample, const LossWeights& weights) {
  constexpr float kLargestLogRatio = 10;
  const Policy<Driving> policy(out);
  const float log_ratio =
      Limit(policy.LogProb(sample.action) - sample.old_log_prob, kLargestLogRatio);
  const float ratio = Exp(log_ratio);
  const float gain = sample.advantage > 0 ? ratio - 1 : 1 - ratio;
  const float by_log_prob = gain > weights.clip ? 0 : -sample.advantage * ratio;
  const float error = out[kValue] - sample.value_target;

  Outputs gradient = policy.Gradient(sample.action, {by_log_prob, -weights.steer_entropy},
                                     {by_log_prob, -weights.entropy});
  gradient[kValue] = 2 * weights.value * error;
  return {.gradient = gradient,
          .entropy = policy.Entropy(),
          .value_error = error * error,
          .kl = ratio - 1 - log_ratio};
}

}  // namespace xworld::learner

#endif  // XWORLD_TRAIN_LEARNER_LOSS_H_
