// Plays the engine's core on every SIMD target of this CPU and on the reference, and checks one
// hash. It needs no library but Highway, so tools/check_bits can build it with other compilers.

#include <algorithm>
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

// This hashes rules version 0 and observation version 0, so it never changes.
constexpr uint64_t kCoreHash = 0xEAC2D8F92DBD3761;

constexpr uint64_t kPhysicsHash = 0x94F39E7BF809FDAF;  // The same games with other physics.

constexpr uint64_t kRaceHash = 0xCF8E73C69460AF2C;  // And with 2 to 8 players, in either physics.

// These hash the same three kinds of play with observation version 1.
constexpr std::array<uint64_t, 3> kVersion1Hashes = {0xBA6C9E011F69A3F8, 0x906F1835E42EB0E2,
                                                     0xCA387202ED15390C};

enum class Kind : uint8_t { kPlain, kVaried, kRace };

constexpr int kGroups = 6;
constexpr int kGames = 8;  // In each.
constexpr int kSteps = 1000;

// Far enough down the road, for some, to have rain and the shortest interval between meteors.
void Start(Game& game, uint64_t seed, bool varied, int players) {
  const auto dice = [seed](int purpose, int limit) {
    return static_cast<int>(RandomBits(seed, Purpose::kDriver, 1'000'000 + purpose) % limit);
  };
  Settings settings = {.max_frames = 2000,
                       .rivals = std::min(dice(0, 2) == 0 ? 7 : dice(1, 8), kMaxCars - players),
                       .meteor_interval = dice(2, 17),
                       .min_meteor_interval = 8,
                       .shake = 1,
                       .weather = static_cast<Weather>(dice(3, 3)),
                       .extra = dice(4, 2) == 0,
                       .players = players};
  if (varied) {
    settings.physics =
        DrawPhysics({0.25f, 0.5f, 0.05f, 0.5f, -0.02f, 0}, {3, 2, 2, 2, 0.02f, 3}, seed);
  }
  StartGame(game, settings, seed);
  game.origin_slab = dice(5, 4000);
  game.window_start += game.origin_slab;
}

// Steers for the middle at full throttle, with a random action now and then.
Controls Drive(const Game& game, int p) {
  const uint64_t dice = RandomBits(game.seed + p, Purpose::kDriver, game.frame);
  if (dice % 32 == 0) return DiscreteControls(static_cast<int32_t>(dice / 32 % kDiscreteActions));
  const float steer = -0.05f * game.cars.position.x[p] - 10 * game.cars.heading[p];
  return ContinuousControls(std::array{steer, 1.0f, 0.0f, 1.0f}.data());
}

struct Played {
  Hasher hasher;
  int episodes = 0;
  int contacts = 0;
};

// Each group lies in other lanes of its block.
void PlayGroup(const Kernels& kernels, int group, Kind kind, int version, Played& played) {
  const int players = kind == Kind::kRace ? std::array{2, 3, 4, 5, 7, 8}[group] : 1;
  const bool varied = kind == Kind::kVaried || players == 3 || players == 7;
  Block block(players);
  const size_t size = obs::Size(version);
  std::vector<float> seen(kGames * size);
  Orders orders = {.playing = ((1U << kGames) - 1) << group};
  Row<float*> rows = {};
  Game game;
  for (int i = 0; i < kGames; ++i) {
    Start(game, group * kGames + i, varied, players);
    block.Put(group + i, game);
    rows[group + i] = &seen[i * size];
  }
  for (int step = 0; step < kSteps; ++step) {
    ForEach(orders.playing, [&](int lane) {
      game = block.Get(lane);
      ForEach(game.PresentPlayers(), [&](int p) { orders.controls[p][lane] = Drive(game, p); });
    });
    kernels.play(block, orders, 1 + group % 4, block);
    for (int p = 0; p < players; ++p) {
      kernels.observe(block, p, orders.playing, rows, version);
      for (const float value : seen) played.hasher.Add(value);
    }
    ForEach(orders.playing, [&](int lane) {
      game = block.Get(lane);
      played.hasher.Add(HashGame(game));
      if (!game.Ended()) return;
      ++played.episodes;
      for (int p = 0; p < players; ++p) played.contacts += game.players[p].contacts;
      Start(game, NextSeed(game.seed), varied, players);
      block.Put(lane, game);
    });
  }
}

bool Check(const Kernels& kernels, Kind kind, int version) {
  Played played;
  for (int group = 0; group < kGroups; ++group) PlayGroup(kernels, group, kind, version, played);
  const std::array hashes =
      version == 0 ? std::array{kCoreHash, kPhysicsHash, kRaceHash} : kVersion1Hashes;
  const bool right = played.hasher.hash() == hashes[static_cast<int>(kind)];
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
  using enum xworld::Kind;
  for (int version = 0; version < xworld::obs::kVersions; ++version) {
    for (const xworld::Kind kind : {kPlain, kVaried, kRace}) {
      for (const xworld::Kernels& kernels : targets) equal &= xworld::Check(kernels, kind, version);
    }
  }
  return equal ? 0 : 1;
}
