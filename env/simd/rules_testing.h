// A fixture that runs a test of the rules on the reference and on every SIMD target.

#ifndef XWORLD_ENV_SIMD_RULES_TESTING_H_
#define XWORLD_ENV_SIMD_RULES_TESTING_H_

#include <array>
#include <cmath>
#include <vector>

#include "env/observation/observation.h"
#include "env/rules/events.h"
#include "env/simd/kernels.h"
#include "gtest/gtest.h"

namespace xworld {

inline constexpr Controls kCoast = DiscreteControls(DiscreteAction(0, 0));
inline constexpr Controls kFullThrottle = DiscreteControls(DiscreteAction(0, 1));
inline constexpr Controls kFullBrake = DiscreteControls(DiscreteAction(0, -1));
inline constexpr Controls kRight = DiscreteControls(DiscreteAction(1, 0));
inline constexpr Controls kJump = DiscreteControls(DiscreteAction(0, 0, true));
inline constexpr Controls kBoost = DiscreteControls(DiscreteAction(0, 0, false, true));

inline std::vector<Kernels> AllKernels() {
  std::vector<Kernels> kernels = SimdKernels();
  kernels.push_back(ReferenceKernels());
  return kernels;
}

// The game starts with the player alone on the road, and no shake.
class RulesTest : public testing::TestWithParam<Kernels> {
 protected:
  RulesTest() { Start({}); }

  void Start(Settings settings, uint64_t seed = 1) {
    if (settings.max_frames == 0) settings.max_frames = 18000;
    if (settings.players != block.players) block = Block(settings.players);
    StartGame(game, settings, seed);
  }

  void Play(int frames = 1, Controls controls = kCoast) { PlayAll(frames, {controls}); }

  void PlayAll(int frames, const AllControls& controls) {
    // Not in the first lane, nor in the first part of a block.
    block.Put(kLane, game);
    Orders orders = {.playing = 1U << kLane};
    for (int p = 0; p < kMaxPlayers; ++p) orders.controls[p][kLane] = controls[p];
    GetParam().play(block, orders, frames, block);
    game = block.Get(kLane);
  }

  // Zeros follow the values of a shorter version.
  std::array<float, obs::kSize> Observation(int p = kPlayer, int version = 0) {
    std::array<float, obs::kSize> values = {};
    Row<float*> rows = {};
    rows[kLane] = values.data();
    block.Put(kLane, game);
    GetParam().observe(block, p, 1U << kLane, rows, version);
    return values;
  }

  void Place(int car, Vec3 position, Vec3 velocity = {}) {
    cars.position.Set(car, position);
    cars.velocity.Set(car, velocity);
    cars.grounded[car] = position.y == 0 && velocity.y == 0;
    cars.lane[car] = position.x;
    if (car < game.PlayerCount()) MoveWindow(game, game.Leader());
  }

  int AddRival(Vec3 position, Vec3 velocity = {}) {
    const int car = game.PlayerCount() + game.settings.rivals++;
    Place(car, position, velocity);
    return car;
  }

  int AddMeteor(Vec3 position, Vec3 velocity = {}) {
    meteors.position.Set(game.meteor_count, position);
    meteors.velocity.Set(game.meteor_count, velocity);
    return game.meteor_count++;
  }

  // Slabs first..last have fallen.
  void MakeGap(int first, int last) {
    for (int slab = first; slab <= last; ++slab) game.road.age[Road::Cell(slab)] = 100;
  }

  Vec3 Position(int car = kPlayer) const { return cars.position.Get(car); }
  Vec3 Velocity(int car = kPlayer) const { return cars.velocity.Get(car); }
  float Speed(int car = kPlayer) const { return std::hypot(Velocity(car).x, Velocity(car).z); }
  double TrueZ(float z) const { return game.OriginZ() + z; }
  float Damage(int slab) const { return game.road.damage[Road::Cell(slab)]; }
  int Age(int slab) const { return game.road.age[Road::Cell(slab)]; }

  static constexpr int kLane = 13;
  Block block;
  Game game;
  Player& player = game.players[kPlayer];
  Cars& cars = game.cars;
  Meteors& meteors = game.meteors;
};

inline void PrintTo(const Kernels& kernels, std::ostream* out) { *out << kernels.name; }

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name.
#define XW_RULES_SUITE(Suite)                                        \
  using Suite = RulesTest;                                           \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(AllKernels()), \
                           testing::PrintToStringParamName())
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace xworld

#endif  // XWORLD_ENV_SIMD_RULES_TESTING_H_
