// The slabs around the leader, and their wear.

#ifndef XWORLD_ENV_RULES_ROAD_H_
#define XWORLD_ENV_RULES_ROAD_H_

#include <algorithm>
#include <cstdint>

#include "env/rules/arithmetic.h"
#include "env/rules/constants.h"

namespace xworld {

// The slab under `z`, counted from the origin that `z` is relative to.
constexpr int32_t SlabAt(float z) { return Floor(z * (1 / kSlabLength)); }

// The first slab whose centre is no more than the horizon behind the leader, counted as in
// SlabAt().
constexpr int32_t WindowStart(float leader_z) {
  return -SlabAt(kSlabLength / 2 - leader_z) - kWindowSlabs / 2;
}

constexpr float Durability(int32_t slab) {
  return slab % kStrongSlabPeriod == 0 ? kStrongDurability : kDurability;
}

// A ring of cells, of which the window's slabs use 48. The others are always zero.
struct Road {
  static constexpr int kCells = 64;

  // A slab's age is 0 while it is whole, and then one more than the frames since it broke. It
  // stops counting long after the slab has reached the sea.
  static constexpr int kLastCarryingAge = kShakeFrames + 1;
  static constexpr int kMaxAge = 255;

  static constexpr int Cell(int32_t slab) { return slab & (kCells - 1); }

  // A whole slab breaks when its damage exceeds its durability.
  void Damage(int32_t slab, float amount) {
    const int cell = Cell(slab);
    damage[cell] += amount;
    age[cell] = std::max<uint8_t>(age[cell], damage[cell] > Durability(slab));
  }

  void Forget(int32_t slab) {
    damage[Cell(slab)] = 0;
    age[Cell(slab)] = 0;
  }

  // Forgets the slabs that leave when the window's first slab goes from `from` to `to`.
  void MoveWindow(int32_t from, int32_t to) {
    for (int32_t slab = from; slab < to; ++slab) Forget(slab);
    for (int32_t slab = to; slab < from; ++slab) Forget(slab + kWindowSlabs);
  }

  uint8_t age[kCells];
  float damage[kCells];
};

}  // namespace xworld

#endif  // XWORLD_ENV_RULES_ROAD_H_
