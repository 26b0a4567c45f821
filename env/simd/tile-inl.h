// What the stages of a frame hand to each other, and the road as they see it.

#if defined(XWORLD_ENV_SIMD_TILE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef XWORLD_ENV_SIMD_TILE_INL_H_
#undef XWORLD_ENV_SIMD_TILE_INL_H_
#else
#define XWORLD_ENV_SIMD_TILE_INL_H_
#endif

#include <bit>
#include <cstdint>

#include "env/contact.h"
#include "env/events.h"
#include "env/kernels.h"
#include "env/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace xworld::HWY_NAMESPACE {

// One game during a step.
struct Work {
  FrameStart start;
  // Each car's x and z twice over, so that a load at an offset is a rotation.
  alignas(32) float ring_x[2 * kMaxCars];
  alignas(32) float ring_z[2 * kMaxCars];
  alignas(32) float pedal[kMaxCars];
  alignas(32) float sin[kMaxCars];
  alignas(32) float cos[kMaxCars];

  Game* game;
  float player_steer;
  float player_pedal;
  bool player_jumps;
  bool player_boosts;

  float boost_thrust;
  float lateral_kept;
  float highest_car;
  uint64_t carrying;  // Bit i + 1: whether the window's i-th slab carries.
  uint64_t suspect_meteors;
  uint64_t lost_meteors;
};

// Meteors of the whole tile, each as kMeteorStride * game + meteor. One long loop over a list is
// cheaper than a short one for each game, whose end the CPU cannot predict.
inline constexpr int kMeteorStride = 64;

struct MeteorList {
  int32_t ids[kTileGames * kMaxMeteors + kLanes];
  int count;
};

// Sets of games, one bit each.
using GameSet = uint32_t;

struct Tile {
  Work work[kTileGames];
  int count;

  MeteorList landed;
  MeteorList low;
  alignas(32) float damage[kTileGames * kMeteorStride];  // by id, for those that landed
  alignas(32) int32_t slab[kTileGames * kMeteorStride];

  GameSet cars_may_touch;
  GameSet meteors_may_touch;
  GameSet lost_meteors;
  GameSet lost_rivals;
};

// Ages the broken slabs, and notes which slabs carry.
HWY_INLINE void AgeSlabs(Work& work) {
  const hn::CappedTag<uint8_t, Road::kCells> bytes;
  Game& game = *work.game;
  uint64_t fallen = 0;
  for (size_t cell = 0; cell < Road::kCells; cell += hn::MaxLanes(bytes)) {
    auto age = hn::LoadU(bytes, game.road.age + cell);
    age = hn::SaturatedAdd(age, hn::Min(age, hn::Set(bytes, 1)));
    hn::StoreU(age, bytes, game.road.age + cell);
    fallen |= hn::BitsFromMask(bytes, age > hn::Set(bytes, Road::kLastCarryingAge)) << cell;
  }
  constexpr uint64_t kWindow = (uint64_t{1} << kWindowSlabs) - 1;
  work.carrying = (std::rotr(~fallen, Road::Cell(game.window_start)) & kWindow) << 1;
}

class RoadLanes {
 public:
  HWY_INLINE explicit RoadLanes(const Work& work)
      : offset_(All(work.game->origin_slab - work.game->window_start + 1)),
        low_(All(static_cast<uint32_t>(work.carrying))),
        high_(All(static_cast<uint32_t>(work.carrying >> 32))) {}

  // `slab` is counted from the origin.
  HWY_INLINE Mask Carries(Floats x, Ints slab) const {
    // Slabs outside the window, on either side, land on the last bit, which is never set.
    const Bits bit = hn::Min(hn::BitCast(kBits, slab + offset_), All(63U));
    const auto in_high = hn::RebindMask(kBits, hn::BitCast(kInt, bit) > All(31));
    const Bits shifted = hn::IfThenElse(in_high, high_, low_) >> (bit & All(31U));
    return hn::And(hn::RebindMask(kFloat, hn::TestBit(shifted, All(1U))),
                   hn::Abs(x) <= All(kRoadHalfWidth));
  }

 private:
  Ints offset_;
  Bits low_;
  Bits high_;
};

// Falls one frame. Returns the lanes that meet the road if it carries there.
HWY_INLINE Mask Fall(Floats& y, Floats& vy, float depth) {
  const Floats underside_before = y - All(depth);
  y = y + (vy - All(kGravity / 2));
  vy = vy - All(kGravity);
  return Every(vy < All(0.0f), y - All(depth) <= All(kMeetHighest),
               underside_before >= All(kMeetLowest));
}

}  // namespace xworld::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // XWORLD_ENV_SIMD_TILE_INL_H_
