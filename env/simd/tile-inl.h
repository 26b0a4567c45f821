// What the stages of a frame hand to each other, and the road as they see it.

#if defined(XWORLD_ENV_SIMD_TILE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef XWORLD_ENV_SIMD_TILE_INL_H_
#undef XWORLD_ENV_SIMD_TILE_INL_H_
#else
#define XWORLD_ENV_SIMD_TILE_INL_H_
#endif

#include <array>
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
  const Game* upcoming;
  float player_steer;
  float player_pedal;
  bool player_jumps;
  bool player_boosts;

  float boost_thrust;
  float lateral_kept;
  float highest_car;
  uint64_t carrying;  // Bit i: whether the window's i-th slab carries.
  uint64_t suspect_meteors;
};

// Meteors of the whole tile, each as kMeteorStride * game + meteor. One long loop over a list is
// cheaper than a short one for each game, whose end the CPU cannot predict.
inline constexpr int kMeteorStride = 64;

inline constexpr int kIdsPerAppend = 8;

// Appends first + lane for each chosen lane, and writes scratch after them.
HWY_INLINE void AppendIds(int first, Mask chosen, uint16_t* ids, int& count) {
  static constexpr auto kChosenLanes = [] {
    std::array<std::array<uint16_t, kIdsPerAppend>, 1 << kLanes> table = {};
    for (int bits = 0; bits < std::ssize(table); ++bits) {
      for (int lane = 0, found = 0; lane < kLanes; ++lane) {
        if ((bits >> lane & 1) != 0) table[bits][found++] = lane;
      }
    }
    return table;
  }();
  const hn::FixedTag<uint16_t, kIdsPerAppend> shorts;
  const uint64_t bits = BitsOf(chosen);
  const auto lanes = hn::LoadU(shorts, kChosenLanes[bits].data());
  hn::StoreU(lanes + hn::Set(shorts, static_cast<uint16_t>(first)), shorts, ids + count);
  count += std::popcount(bits);
}

struct MeteorList {
  uint16_t ids[kTileGames * kMaxMeteors + kIdsPerAppend];
  int count;
};

// Sets of games, one bit each.
using GameSet = uint32_t;

struct Tile {
  Work work[kTileGames];
  int count;

  size_t lines_fetched;  // Of each upcoming game.
  MeteorList landing;
  MeteorList low;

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
  work.carrying = std::rotr(~fallen, Road::Cell(game.window_start)) & kWindow;
}

HWY_INLINE Mask OverCarryingSlab(const Work& work, Floats x, Floats z) {
  const Ints slab = SlabsAt(z) + All(work.game->origin_slab - work.game->window_start);
  // Slabs outside the window, on either side, land on the last bit, which is never set.
  const Bits bit = hn::Min(hn::BitCast(kBits, slab), All(63U));
  const Bits word = hn::IfThenElse(hn::RebindMask(kBits, hn::BitCast(kInt, bit) > All(31)),
                                   All(static_cast<uint32_t>(work.carrying >> 32)),
                                   All(static_cast<uint32_t>(work.carrying)));
  return hn::And(hn::RebindMask(kFloat, hn::TestBit(word >> (bit & All(31U)), All(1U))),
                 hn::Abs(x) <= All(kRoadHalfWidth));
}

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
