#include "train/learner/ppo.h"

#include <algorithm>

#include "env/observation/observation.h"
#include "gtest/gtest.h"

namespace xworld::learner {
namespace {

constexpr int kSize = obs::Size(1);

// An episode is one step, which earns 1 plus what the steering earns. A step between two episodes
// follows, whose reward must not count. The last observation shows the same state as the first.
class OneStepTile final : public GameTile {
 public:
  OneStepTile(bool time_limit, float for_steering_right)
      : time_limit_(time_limit), for_steering_right_(for_steering_right) {}

  void Observe(float* observations) override { std::fill_n(observations, kTile * kSize, 0.0f); }

  void Step(const Decisions& decisions, Feedback& feedback, float* observations) override {
    for (int i = 0; i < kTile; ++i) {
      feedback.reward[i] = between_ ? 100 : 1 + for_steering_right_ * decisions.steer[i];
      feedback.goes_on[i] = static_cast<float>(time_limit_);
      feedback.counts[i] = static_cast<float>(!between_);
    }
    between_ = !between_;
    Observe(observations);
  }

 private:
  bool time_limit_;
  float for_steering_right_;
  bool between_ = false;
};

// Gives the trained network's outputs for the one state.
Outputs Train(OneStepTile tile, float sample_share, bool continuous = false) {
  const PpoSettings settings = {.shape = {1, {8}, Activation::kRelu, false},
                                .continuous = continuous,
                                .horizon = 4,
                                .epochs = 1,
                                .minibatches = 1,
                                .sample_share = sample_share,
                                .discount = 0.5f,
                                .gae_lambda = 0.9f,
                                .loss = {.clip = 0.2f, .value = 1},
                                .optimizer = {.adam_rate = 0.05f, .max_gradient_norm = 100},
                                .updates = 300};
  Ppo ppo(settings, {&tile}, nullptr);
  ThreadPool pool(1);
  for (int update = 0; update < settings.updates; ++update) ppo.Update(update, pool);
  const Perceptron network = ppo.Export();
  Outputs outputs;
  for (int n = 0; n < kOutputCount; ++n) {
    outputs[n] = network.layers[1].bias[n];
    for (int i = 0; i < 8; ++i) {
      outputs[n] += network.layers[1].Row(n)[i] * std::max(network.layers[0].bias[i], 0.0f);
    }
  }
  return outputs;
}

TEST(PpoTest, ATimeLimitBootstrapsFromTheLastObservationAndAFallDoesNot) {
  EXPECT_NEAR(Train({/*time_limit=*/true, 0}, 1)[kValue], 2, 0.02);
  EXPECT_NEAR(Train({/*time_limit=*/false, 0}, 1)[kValue], 1, 0.02);
}

TEST(PpoTest, EitherHeadLearnsTheBetterAction) {
  for (const bool continuous : {false, true}) {
    EXPECT_GT(Train({false, 0.1f}, 0.25f, continuous)[kSide], 1);
    EXPECT_LT(Train({false, -0.1f}, 0.25f, continuous)[kSide], -1);
  }
}

// It ends each step, and one game in eight earns 8.
class LotteryTile final : public GameTile {
 public:
  void Observe(float* observations) override { std::fill_n(observations, kTile * kSize, 0.0f); }

  void Step(const Decisions& /*decisions*/, Feedback& feedback, float* observations) override {
    for (int i = 0; i < kTile; ++i) feedback.reward[i] = Mix(++dice_) % 8 == 0 ? 8 : 0;
    feedback.counts.fill(1);
    Observe(observations);
  }

 private:
  uint64_t dice_ = 0;
};

TEST(PpoTest, TheWeightsUndoTheDrawOfSamples) {
  const auto value_error = [](float sample_share) {
    LotteryTile tile;
    Ppo ppo({.shape = {1, {8}, Activation::kRelu, false},
             .horizon = 256,
             .epochs = 1,
             .minibatches = 1,
             .sample_share = sample_share,
             .optimizer = {.max_gradient_norm = 1},
             .updates = 1},
            {&tile}, nullptr);
    ThreadPool pool(1);
    return ppo.Update(0, pool).value_error;
  };
  EXPECT_NEAR(value_error(0.25f), value_error(1), 0.05 * value_error(1));
}

TEST(PolicyTest, DrawsFollowTheProbabilities) {
  constexpr int kDraws = 40'000;
  const Outputs outputs = {0, 0.3f, -1, 0.5f, -2, 1, 0.7f};
  const Policy<DiscreteDriving> discrete(outputs);
  const Policy<ContinuousDriving> continuous(outputs);
  const Action chosen = {1, 0, -1, 1};
  double hits = 0, surprise = 0;
  for (uint64_t i = 0; i < kDraws; ++i) {
    const auto [steer, pedal, jump, boost] = discrete.Draw(2 * i * kGoldenGamma);
    hits += steer == 1 && pedal == 0 && jump == -1 && boost == 1 ? 1 : 0;
    surprise -= continuous.LogProb(continuous.Draw(2 * i * kGoldenGamma));
  }
  EXPECT_NEAR(hits / kDraws, std::exp(discrete.LogProb(chosen)), 0.01);
  EXPECT_NEAR(surprise / kDraws, continuous.Entropy(), 0.03);
}

}  // namespace
}  // namespace xworld::learner
