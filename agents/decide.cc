#include "agents/decide.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <span>

#include "agents/exponential.h"
#include "base/status.h"
#include "env/rules/controls.h"
#include "env/rules/random.h"

namespace xworld {
namespace {

// The draws of one game on one frame.
class Dice {
 public:
  Dice(uint64_t seed, int32_t frame) : state_(RandomBits(seed, Purpose::kExploration, frame)) {}

  double Uniform() { return static_cast<double>(Mix(state_ += kGoldenGamma) >> 11) * 0x1p-53; }

  // This is the polar method.
  double Normal() {
    while (true) {
      const double x = 2 * Uniform() - 1;
      const double y = 2 * Uniform() - 1;
      const double square = x * x + y * y;
      if (square > 0 && square < 1) return x * std::sqrt(std::max(-2 * Log(square), 0.0) / square);
    }
  }

 private:
  uint64_t state_;
};

int32_t DrawDiscrete(const float* scores, float temperature, Dice dice, float& log_prob) {
  auto action = static_cast<int32_t>(std::max_element(scores, scores + kDiscreteActions) - scores);
  const float best = scores[action];
  if (temperature == 0 || std::isinf(best)) return action;
  std::array<float, kDiscreteActions> odds;
  for (int i = 0; i < kDiscreteActions; ++i) odds[i] = Exp((scores[i] - best) / temperature);
  std::array<double, kDiscreteActions> sums;
  double total = 0;
  for (int i = 0; i < kDiscreteActions; ++i) sums[i] = total += odds[i];
  const double draw = dice.Uniform() * total;  // Below the total, even when rounded.
  action = static_cast<int32_t>(std::ranges::count_if(sums, [=](double s) { return s <= draw; }));
  log_prob = std::min(static_cast<float>((scores[action] - best) / temperature - Log(total)), 0.0f);
  return action;
}

void Softmax(std::span<const float> scores, float* out) {
  const float best = std::ranges::max(scores);
  float total = 0;
  for (size_t i = 0; i < scores.size(); ++i) {
    total += out[i] = scores[i] == best ? 1 : Exp(scores[i] - best);
  }
  for (size_t i = 0; i < scores.size(); ++i) out[i] /= total;
}

std::array<float, kContinuousActionSize> DrawContinuous(const float* means, float deviation,
                                                        Dice dice, float& log_prob) {
  std::array<float, kContinuousActionSize> action;
  std::copy_n(means, action.size(), action.begin());
  if (deviation == 0) return action;
  double log_density = -kContinuousActionSize * (Log(deviation) + kHalfLogTwoPi);
  for (float& value : action) {
    const double noise = dice.Normal();
    value = static_cast<float>(value + deviation * noise);
    log_density -= noise * noise / 2;
  }
  log_prob = static_cast<float>(log_density);
  return action;
}

}  // namespace

Decider::Decider(const Timestep& seen, bool discrete, float temperature, Moves& moves)
    : seen_(seen), discrete_(discrete), temperature_(temperature), moves_(moves) {
  moves.actions.resize(seen.rows() *
                       (discrete ? sizeof(int32_t) : kContinuousActionSize * sizeof(float)));
  moves.log_probs.assign(seen.rows(), 0);
}

void Decider::Decide(ptrdiff_t row, const float* outputs) {
  const std::span values(outputs, discrete_ ? kDiscreteActions : kContinuousActionSize);
  if (std::ranges::count_if(values, [](float value) { return std::isnan(value); }) > 0) {
    had_nan_ = true;
    return;
  }
  const auto write = [&](const auto& action) {
    std::memcpy(&moves_.actions[row * sizeof(action)], &action, sizeof(action));
  };
  if (discrete_ && !moves_.probabilities.empty()) {
    Softmax(values, &moves_.probabilities[row * kDiscreteActions]);
  }
  const Dice dice(seen_.episode_seed()[row], seen_.frame()[row]);
  float& log_prob = moves_.log_probs[row];
  discrete_ ? write(DrawDiscrete(outputs, temperature_, dice, log_prob))
            : write(DrawContinuous(outputs, temperature_, dice, log_prob));
}

void Decider::DecideByProbabilities(ptrdiff_t row, const float* probabilities) {
  std::array<float, kDiscreteActions> scores;
  std::transform(probabilities, probabilities + scores.size(), scores.begin(), [&](float p) {
    if (temperature_ == 0) return p;  // The best two could have the same rounded logarithm.
    return p <= 0 ? -std::numeric_limits<float>::infinity() : static_cast<float>(Log(p));
  });
  Decide(row, scores.data());
  if (!moves_.probabilities.empty()) {
    std::copy_n(probabilities, kDiscreteActions, &moves_.probabilities[row * kDiscreteActions]);
  }
}

absl::Status Decider::status() const {
  return had_nan_ ? Invalid("the agent's output holds a NaN") : absl::OkStatus();
}

}  // namespace xworld
