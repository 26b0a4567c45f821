// Plays the engine's core on every SIMD target of this CPU and on the reference, and checks one
// hash. It needs no library but Highway, so tools/check_bits can build it with other compilers.

#include <array>
#include <cinttypes>
#include <cstdio>
#include <vector>

#include "env/observation/observation.h"
#include "env/rules/events.h"
#include "env/rules/hash.h"
#include "env/rules/random.h"
#include "env/simd/kernels.h"

namespace xworld {
namespace {

// Of rules version 0 and observation version 0, so it never changes.
constexpr uint64_t kCoreHash = 0xEAC2D8F92DBD3761;

constexpr uint64_t kPhysicsHash = 0x94F39E7BF809FDAF;  // The same games with other physics.

constexpr int kGroups = 6;
constexpr int kGames = 8;  // In each.
constexpr int kSteps = 1000;

// Far enough down the road, for some, to have rain and the shortest interval between meteors.
void Start(Game& game, uint64_t seed, bool varied) {
  const auto dice = [seed](int purpose, int limit) {
    return static_cast<int>(RandomBits(seed, Purpose::kDriver, 1'000'000 + purpose) % limit);
  };
  Settings settings = {.max_frames = 2000,
                       .rivals = dice(0, 2) == 0 ? 7 : dice(1, 8),
                       .meteor_interval = dice(2, 17),
                       .min_meteor_interval = 8,
                       .shake = 1,
                       .weather = static_cast<Weather>(dice(3, 3)),
                       .extra = dice(4, 2) == 0};
  if (varied) {
    settings.physics =
        DrawPhysics({0.25f, 0.5f, 0.05f, 0.5f, -0.02f, 0}, {3, 2, 2, 2, 0.02f, 3}, seed);
  }
  StartGame(game, settings, seed);
  game.origin_slab = dice(5, 4000);
  game.window_start += game.origin_slab;
}

// Steers for the middle at full throttle, with a random action now and then.
Controls Drive(const Game& game) {
  const uint64_t dice = RandomBits(game.seed, Purpose::kDriver, game.frame);
  if (dice % 32 == 0) return DiscreteControls(static_cast<int32_t>(dice / 32 % kDiscreteActions));
  const float steer = -0.05f * game.cars.position.x[kPlayer] - 10 * game.cars.heading[kPlayer];
  return ContinuousControls(std::array{steer, 1.0f, 0.0f, 1.0f}.data());
}

struct Played {
  Hasher hasher;
  int episodes = 0;
  int contacts = 0;
};

// Each group lies in other lanes of its block.
void PlayGroup(const Kernels& kernels, int group, bool varied, Played& played) {
  Block block;
  std::array<float, size_t{kGames} * obs::kSize> seen;
  Orders orders = {.playing = ((1U << kGames) - 1) << group};
  Row<float*> rows = {};
  Game game;
  for (int i = 0; i < kGames; ++i) {
    Start(game, group * kGames + i, varied);
    block.Put(group + i, game);
    rows[group + i] = &seen[i * size_t{obs::kSize}];
  }
  for (int step = 0; step < kSteps; ++step) {
    ForEach(orders.playing, [&](int lane) { orders.controls[lane] = Drive(block.Get(lane)); });
    kernels.play(block, orders, 1 + group % 4, block);
    kernels.observe(block, orders.playing, rows);
    for (const float value : seen) played.hasher.Add(value);
    ForEach(orders.playing, [&](int lane) {
      game = block.Get(lane);
      played.hasher.Add(HashGame(game));
      if (!game.Ended()) return;
      ++played.episodes;
      played.contacts += game.contacts;
      Start(game, NextSeed(game.seed), varied);
      block.Put(lane, game);
    });
  }
}

bool Check(const Kernels& kernels, bool varied) {
  Played played;
  for (int group = 0; group < kGroups; ++group) PlayGroup(kernels, group, varied, played);
  const bool right = played.hasher.hash() == (varied ? kPhysicsHash : kCoreHash);
  std::printf("  %-18.*s%016" PRIX64 " after %d episodes and %d contacts%s\n",
              static_cast<int>(kernels.name.size()), kernels.name.data(), played.hasher.hash(),
              played.episodes, played.contacts, right ? "" : ": WRONG");
  return right;
}

}  // namespace
}  // namespace xworld

int main() {
  std::vector<xworld::Kernels> targets = xworld::SimdKernels();
  targets.push_back(xworld::ReferenceKernels());
  bool equal = true;
  for (const bool varied : {false, true}) {
    for (const xworld::Kernels& kernels : targets) equal &= xworld::Check(kernels, varied);
  }
  return equal ? 0 : 1;
}
