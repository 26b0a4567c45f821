#include "tests/bits/golden.h"

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "absl/log/check.h"
#include "configs/config.h"
#include "env/batch/state.h"
#include "env/observation/observation.h"
#include "env/rules/controls.h"
#include "env/rules/hash.h"

namespace xworld {
namespace {

constexpr int kGames = 21;
constexpr int kSteps = 500;
constexpr int kStepsPerStateHash = 50;

// Golden game `index` starts some way down the road, so that rain and the meteors' ramp are
// covered.
void StartGolden(Batch& batch, int index, int32_t slot, const char* preset) {
  Config config = *Preset(preset);
  config.set_max_frames(1001 + 100 * index);
  config.mutable_reward()->set_contact(-0.5);
  config.mutable_reward()->set_fall(-3);
  if (batch.spec().all_players()) config.mutable_reward()->set_place(7);
  const std::span games(&slot, 1);
  Timestep results(batch.spec());
  CHECK_OK(batch.Configure(games, config, index));
  CHECK_OK(batch.Reset(games, std::array{uint64_t{1000} + index}, results));
  v1::GameState state = batch.GetState(games)->front();
  state.set_origin_z(2400.0 * index);
  CHECK_OK(batch.SetState(games, std::array<const v1::GameState*, 1>{&state}));
}

void HashRow(const Timestep& results, int row, Hasher& hasher) {
  const int size = obs::Size(results.observation_version());
  for (int i = 0; i < size; ++i) hasher.Add(results.state()[row * size + i]);
  hasher.Add(results.reward()[row], results.terminated()[row], results.truncated()[row],
             results.score()[row], results.frame()[row], results.contacts()[row],
             results.ending()[row], results.tag()[row], results.episode_seed()[row]);
  if (results.players() > 1) hasher.Add(results.running()[row], results.place()[row]);
}

// Plays the whole batch, and hashes the games in `slots`.
void PlayRound(Batch& batch, std::span<const int32_t> slots, std::span<Hasher> hashers) {
  Timestep results(batch.spec());
  const int players = results.players();
  const Config& config = batch.spec().config();
  std::vector<int32_t> actions(size_t{1} * batch.spec().num_envs() * players);
  CHECK_OK(batch.Observe(kAllGames, results));
  for (int step = 1; step <= kSteps; ++step) {
    for (int i = 0; i < std::ssize(actions); ++i) actions[i] = GoldenAction(results, i);
    CHECK_OK(batch.Step(kAllGames, AsBytes(actions), results, nullptr));
    for (size_t i = 0; i < slots.size(); ++i) {
      for (int p = 0; p < players; ++p) HashRow(results, slots[i] * players + p, hashers[i]);
    }
    if (step % kStepsPerStateHash != 0) continue;
    const std::vector<v1::GameState> states = *batch.GetState(slots);
    for (size_t i = 0; i < slots.size(); ++i) {
      hashers[i].Add(HashGame(*ImportState(states[i], config, RecipeOf(config), 0)));
    }
  }
}

}  // namespace

int32_t GoldenAction(const Timestep& seen, int seat) {
  const uint64_t dice = RandomBits(seen.episode_seed()[seat] + seat % seen.players(),
                                   Purpose::kDriver, seen.frame()[seat]);
  if (dice % 32 == 0) return static_cast<int32_t>(dice / 32 % kDiscreteActions);
  const float* state = seen.state() + ptrdiff_t{seat} * obs::Size(seen.observation_version());
  const float error = 0.1f * state[obs::kX] + state[obs::kHeadingSin] + state[obs::kYawRate] / 16;
  return DiscreteAction(error > 0.05f ? -1 : error < -0.05f ? 1 : 0, 1);
}

uint64_t PlayGoldenGames(Batch& batch, int first_slot, std::span<const char* const> presets) {
  const int size = batch.spec().num_envs();
  std::array<Hasher, kGames> hashers;
  for (int first = 0; first < kGames; first += size) {
    std::vector<int32_t> slots(std::min(size, kGames - first));
    for (int i = 0; i < std::ssize(slots); ++i) {
      slots[i] = (first_slot + i) % size;
      StartGolden(batch, first + i, slots[i], presets[(first + i) % presets.size()]);
    }
    PlayRound(batch, slots, std::span(hashers).subspan(first));
  }
  Hasher all;
  for (const Hasher& hasher : hashers) all.Add(hasher.hash());
  return all.hash();
}

}  // namespace xworld
