// What the network's outputs mean for one game: the value of its state, and the odds of each
// action. The steering, the pedal, the jump and the boost are drawn independently.

#ifndef XWORLD_TRAIN_LEARNER_POLICY_H_
#define XWORLD_TRAIN_LEARNER_POLICY_H_

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "agents/exponential.h"
#include "env/rules/arithmetic.h"
#include "env/rules/random.h"

namespace xworld::learner {

// In a mirrored world only the last changes, and it changes its sign.
enum Output : uint8_t { kValue, kTurn, kBrake, kCoast, kJump, kBoost, kSide, kOutputCount };

// Continuous actions use three of those otherwise. kSide is then the steering's mean.
inline constexpr Output kSteerSpread = kTurn;
inline constexpr Output kPedalSpread = kBrake;
inline constexpr Output kPedalMean = kCoast;

using Outputs = std::array<float, kOutputCount>;

// The jump and the boost are -1 or 1. A discrete steering or pedal is -1, 0 or 1.
struct Action {
  float steer;
  float pedal;
  float jump;
  float boost;
};

// The loss has the terms log_prob * (the action's log-probability) and entropy * (the entropy).
struct Slopes {
  float log_prob;
  float entropy;
};

// A softmax over values that are evenly spaced from -1 to 1.
template <int kCount>
class Choice {
 public:
  using Logits = std::array<float, kCount>;

  explicit Choice(const Logits& logits) {
    constexpr float kFloor = -40;  // Lower odds would give denormal gradients, which are slow.
    float best = logits[0];
    for (int i = 1; i < kCount; ++i) best = logits[i] > best ? logits[i] : best;
    float total = 0;
    for (int i = 0; i < kCount; ++i) total += p_[i] = Exp(Limit(logits[i] - best, -kFloor));
    const auto log_total = static_cast<float>(Log(total));
    const float share = 1 / total;
    for (int i = 0; i < kCount; ++i) {
      p_[i] *= share;
      log_p_[i] = logits[i] - best - log_total;
    }
  }

  float Draw(float uniform) const {
    float drawn = Value(0);
    float below = 0;
    for (int i = 1; i < kCount; ++i) drawn = uniform >= (below += p_[i - 1]) ? Value(i) : drawn;
    return drawn;
  }

  float LogProb(float value) const {
    float log_p = 0;
    for (int i = 0; i < kCount; ++i) log_p += value == Value(i) ? log_p_[i] : 0;
    return log_p;
  }

  float Entropy() const {
    float entropy = 0;
    for (int i = 0; i < kCount; ++i) entropy -= p_[i] * log_p_[i];
    return entropy;
  }

  Logits Gradient(float value, Slopes slopes) const {
    const float entropy = Entropy();
    Logits gradient;
    for (int i = 0; i < kCount; ++i) {
      gradient[i] = slopes.log_prob * (static_cast<float>(value == Value(i)) - p_[i]) -
                    slopes.entropy * p_[i] * (log_p_[i] + entropy);
    }
    return gradient;
  }

 private:
  static constexpr float Value(int i) { return 2.0f * static_cast<float>(i) / (kCount - 1) - 1; }

  Logits p_;
  Logits log_p_;
};

// A normal distribution, whose deviation `spread` moves between 0.14 and 1.
class Gaussian {
 public:
  Gaussian(float mean, float spread)
      : mean_(mean),
        squashed_(Tanh(spread)),
        log_deviation_(squashed_ - 1),
        deviation_(Exp(log_deviation_)) {}

  float Draw(float normal) const { return mean_ + deviation_ * normal; }

  float LogProb(float value) const {
    const float z = (value - mean_) / deviation_;
    return -z * z / 2 - log_deviation_ - static_cast<float>(kHalfLogTwoPi);
  }

  float Entropy() const { return log_deviation_ + static_cast<float>(kHalfLogTwoPi + 0.5); }

  // Gives the gradient by the mean and the spread. The game limits an action to +-1, so far beyond
  // that all draws act alike and nothing would bring the mean back. The loss therefore has the
  // further term kPull / 2 * (the mean's excess over kFarMean)^2.
  std::array<float, 2> Gradient(float value, Slopes slopes) const {
    const float z = (value - mean_) / deviation_;
    const float by_log_deviation = slopes.log_prob * (z * z - 1) + slopes.entropy;
    return {slopes.log_prob * z / deviation_ + kPull * (mean_ - Limit(mean_, kFarMean)),
            by_log_deviation * (1 - squashed_ * squashed_)};
  }

 private:
  static constexpr float kFarMean = 1.5f;
  static constexpr float kPull = 0.1f;

  float mean_;
  float squashed_;
  float log_deviation_;
  float deviation_;
};

// Gives two numbers in [0, 1) from one draw of 64 bits.
inline std::array<float, 2> TwoUniforms(uint64_t counter) {
  const uint64_t bits = Mix(counter);
  return {static_cast<float>(static_cast<int32_t>(bits >> 40)) * kUnitPerDraw,
          static_cast<float>(static_cast<int32_t>(bits & 0xFFFFFF)) * kUnitPerDraw};
}

// The steering and the pedal of discrete actions. Straight on and full throttle have the logit 0.
struct DiscreteDriving {
  // A policy that starts at random learns to stand still, so it starts near full throttle.
  static constexpr Outputs kInitialOutputs = {0, -1, -4, -3, -8, 0, 0};

  explicit DiscreteDriving(const Outputs& out)
      : steer({out[kTurn] - out[kSide], 0, out[kTurn] + out[kSide]}),
        pedal({out[kBrake], out[kCoast], 0}) {}

  static std::array<float, 2> Noise(uint64_t counter) { return TwoUniforms(counter); }

  void Gradient(const Action& action, Slopes of_steer, Slopes of_pedal, Outputs& gradient) const {
    const auto [left, straight, right] = steer.Gradient(action.steer, of_steer);
    const auto [brake, coast, throttle] = pedal.Gradient(action.pedal, of_pedal);
    gradient[kTurn] = left + right;
    gradient[kSide] = right - left;
    gradient[kBrake] = brake;
    gradient[kCoast] = coast;
  }

  Choice<3> steer;
  Choice<3> pedal;
};

// The steering and the pedal of continuous actions, which the game limits to +-1.
struct ContinuousDriving {
  static constexpr Outputs kInitialOutputs = {0, 0.4f, 0, 1.5f, -8, 0, 0};

  explicit ContinuousDriving(const Outputs& out)
      : steer(out[kSide], out[kSteerSpread]), pedal(out[kPedalMean], out[kPedalSpread]) {}

  // This is Box and Muller's method.
  static std::array<float, 2> Noise(uint64_t counter) {
    const auto [size, turn] = TwoUniforms(counter);
    const float radius = std::sqrt(std::abs(-2 * static_cast<float>(Log(1 - size))));
    const auto [sin, cos] = SinCos(kTwoPi * (turn - 0.5f));
    return {radius * sin, radius * cos};
  }

  void Gradient(const Action& action, Slopes of_steer, Slopes of_pedal, Outputs& gradient) const {
    const auto [steer_mean, steer_spread] = steer.Gradient(action.steer, of_steer);
    const auto [pedal_mean, pedal_spread] = pedal.Gradient(action.pedal, of_pedal);
    gradient[kSide] = steer_mean;
    gradient[kSteerSpread] = steer_spread;
    gradient[kPedalMean] = pedal_mean;
    gradient[kPedalSpread] = pedal_spread;
  }

  Gaussian steer;
  Gaussian pedal;
};

template <typename Driving>
class Policy {
 public:
  explicit Policy(const Outputs& out)
      : driving_(out), jump_({0, out[kJump]}), boost_({0, out[kBoost]}) {}

  // It uses up the counters `dice` and `dice + kGoldenGamma`.
  Action Draw(uint64_t dice) const {
    const auto [steer, pedal] = Driving::Noise(dice);
    const auto [jump, boost] = TwoUniforms(dice + kGoldenGamma);
    return {driving_.steer.Draw(steer), driving_.pedal.Draw(pedal), jump_.Draw(jump),
            boost_.Draw(boost)};
  }

  float LogProb(const Action& action) const {
    return driving_.steer.LogProb(action.steer) + driving_.pedal.LogProb(action.pedal) +
           jump_.LogProb(action.jump) + boost_.LogProb(action.boost);
  }

  float Entropy() const {
    return driving_.steer.Entropy() + driving_.pedal.Entropy() + jump_.Entropy() + boost_.Entropy();
  }

  // Gives the gradient by each output but the value. The steering's entropy can have a weight of
  // its own.
  Outputs Gradient(const Action& action, Slopes of_steer, Slopes of_others) const {
    Outputs gradient = {};
    driving_.Gradient(action, of_steer, of_others, gradient);
    gradient[kJump] = jump_.Gradient(action.jump, of_others)[1];
    gradient[kBoost] = boost_.Gradient(action.boost, of_others)[1];
    return gradient;
  }

 private:
  Driving driving_;
  Choice<2> jump_;
  Choice<2> boost_;
};

}  // namespace xworld::learner

#endif  // XWORLD_TRAIN_LEARNER_POLICY_H_
