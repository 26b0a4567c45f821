// Batches with cameras, for the renderers' tests.

#ifndef XWORLD_RENDER_OBSERVATION_RENDER_TESTING_H_
#define XWORLD_RENDER_OBSERVATION_RENDER_TESTING_H_

#include <memory>
#include <numeric>
#include <string>
#include <vector>

#include "absl/log/check.h"
#include "base/status_testing.h"
#include "env/observation/observation.h"
#include "google/protobuf/text_format.h"
#include "render/observation/renderer.h"

namespace xworld::render {

template <typename Message>
Message Parse(const std::string& text) {
  Message message;
  CHECK(google::protobuf::TextFormat::ParseFromString(text, &message)) << text;
  return message;
}

// Games with seeds 0, 1, 2..., which observe the state and pixels.
struct CameraBatch {
  explicit CameraBatch(const std::string& camera, int games = 1, int threads = 1)
      : pool(threads),
        engine(*CreateEngine({.config = Parse<Config>(
                                  "observation: BOTH meteor_interval: 6 camera {" + camera + "}"),
                              .num_envs = games},
                             pool)),
        results(engine->spec()) {
    std::vector<uint64_t> seeds(games);
    std::iota(seeds.begin(), seeds.end(), 0);
    CHECK_OK(engine->Reset(kAllGames, seeds, results));
  }

  // Steers for the middle and boosts, without drawing until the end. Odd games start near the rain.
  void Play(int steps) {
    Timestep seen(MakeSpec(ReadAs(engine->spec().config()), results.rows(), v1::NEXT_STEP));
    std::vector<v1::GameState> states = *engine->GetState(kAllGames);
    for (int slot = 1; slot < results.rows(); slot += 2) {
      states[slot].set_origin_z(states[slot].origin_z() + 9600);
      states[slot].clear_slabs();
      CHECK_OK(
          engine->SetState(std::vector{slot}, std::vector<const v1::GameState*>{&states[slot]}));
    }
    std::vector<int32_t> actions(results.rows(), DiscreteAction(0, 1));
    for (int step = 0; step < steps; ++step) {
      CHECK_OK(engine->Step(kAllGames, AsBytes(actions), seen, nullptr));
      for (int row = 0; row < seen.rows(); ++row) {
        const float* state = seen.state() + row * obs::kSize;
        const float error = 0.1f * state[obs::kX] + state[obs::kHeadingSin];
        actions[row] = DiscreteAction(error > 0.05f ? -1 : error < -0.05f ? 1 : 0, 1, false, true);
      }
    }
    CHECK_OK(engine->Observe(kAllGames, results));
  }

  // Sets game 0, and returns its picture.
  std::string Stage(const std::string& state) {
    const auto parsed = Parse<v1::GameState>(state);
    CHECK_OK(engine->SetState(std::vector{0}, std::vector{&parsed}));
    CHECK_OK(engine->Observe(kAllGames, results));
    return Picture(0);
  }

  std::string Picture(int row) const {
    const size_t bytes = results.RowBytes(Timestep::Id::pixels);
    return {reinterpret_cast<const char*>(results.pixels()) + row * bytes, bytes};
  }

  ThreadPool pool;
  std::unique_ptr<Engine> engine;
  Timestep results;
};

}  // namespace xworld::render

#endif  // XWORLD_RENDER_OBSERVATION_RENDER_TESTING_H_
