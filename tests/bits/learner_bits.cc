// Trains on the reference rules with every SIMD target of this CPU and with several threads, and
// checks the weights' hashes. It links no library but Highway, so tools/check_bits can build it
// with other compilers. The hashes change with the learner's arithmetic, and then so must the
// built-ins.

#include <cinttypes>
#include <cstdio>
#include <vector>

#include "env/observation/observation.h"
#include "env/observation/reference.h"
#include "env/rules/events.h"
#include "env/rules/hash.h"
#include "env/rules/reference.h"
#include "hwy/targets.h"
#include "train/learner/ppo.h"

namespace xworld::learner {
namespace {

constexpr uint64_t kDiscreteHash = 0x540F98110F67E84C;
constexpr uint64_t kContinuousHash = 0xE13084D87AA087D4;

class PlainTile final : public GameTile {
 public:
  explicit PlainTile(uint64_t seed) : games_(kTile) {
    for (Game& game : games_) Start(game, seed = NextSeed(seed));
  }

  void Observe(float* observations) override {
    for (ptrdiff_t i = 0; i < kTile; ++i) {
      reference::Observe(games_[i], kPlayer, observations + i * obs::Size(1), 1);
    }
  }

  void Step(const Decisions& chosen, Feedback& feedback, float* observations) override {
    for (int i = 0; i < kTile; ++i) {
      Game& game = games_[i];
      const Player& player = game.players[kPlayer];
      const double before = player.score;
      const std::array action = {chosen.steer[i], chosen.pedal[i], chosen.jump[i], chosen.boost[i]};
      const bool counts = !game.Ended();
      for (int frame = 0; frame < 4 && !game.Ended(); ++frame) {
        reference::PlayFrame(game, {ContinuousControls(action.data())});
      }
      feedback.reward[i] = static_cast<float>(0.002 * (player.score - before));
      feedback.goes_on[i] = static_cast<float>(player.ending <= Ending::kTimeLimit);
      feedback.counts[i] = static_cast<float>(counts);
      if (!counts) Start(game, NextSeed(game.seed));
    }
    Observe(observations);
  }

 private:
  static void Start(Game& game, uint64_t seed) {
    game = Game();
    StartGame(game,
              {.max_frames = 180,
               .rivals = 3,
               .meteor_interval = 16,
               .min_meteor_interval = 8,
               .shake = 1},
              seed);
  }

  std::vector<Game> games_;
};

bool Check(bool continuous, int threads, const char* target) {
  PlainTile first(1), second(2);
  // The odd widths leave vectors partly filled.
  const PpoSettings settings = {.shape = continuous ? Shape{1, {21, 9}, Activation::kTanh, false}
                                                    : Shape{1, {64, 38}, Activation::kRelu, true},
                                .continuous = continuous,
                                .horizon = 8,
                                .epochs = 1 + int{continuous},
                                .minibatches = 1 + int{continuous},
                                .sample_share = 0.6f,
                                .discount = 0.98f,
                                .gae_lambda = 0.85f,
                                .loss = {0.2f, 4, 0.015f, 0.035f},
                                .optimizer = {true, 0.007f, 0.02f, 0.87f, 0.025f, 0.5f},
                                .seed = 3,
                                .updates = 8};
  Ppo ppo(settings, {&first, &second}, nullptr);
  ThreadPool pool(threads);
  for (int update = 0; update < settings.updates; ++update) ppo.Update(update, pool);
  Hasher hasher;
  for (const Perceptron::Layer& layer : ppo.Export().layers) {
    for (const float value : layer.weight) hasher.Add(value);
    for (const float value : layer.bias) hasher.Add(value);
  }
  const bool right = hasher.hash() == (continuous ? kContinuousHash : kDiscreteHash);
  std::printf("  %-18s%016" PRIX64 " after training on %d threads%s\n", target, hasher.hash(),
              threads, right ? "" : ": WRONG");
  return right;
}

bool CheckTarget(int64_t target) {
  bool equal = true;
  for (const bool continuous : {false, true}) {
    for (const int threads : {1, 3}) equal &= Check(continuous, threads, hwy::TargetName(target));
  }
  return equal;
}

}  // namespace
}  // namespace xworld::learner

int main() {
#ifdef HWY_COMPILE_ONLY_STATIC
  return xworld::learner::CheckTarget(HWY_STATIC_TARGET) ? 0 : 1;
#else
  bool equal = true;
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    equal &= xworld::learner::CheckTarget(target);
  }
  return equal ? 0 : 1;
#endif
}
