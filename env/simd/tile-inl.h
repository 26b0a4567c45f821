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
#include <cstring>

#include "env/rules/contact.h"
#include "env/rules/events.h"
#include "env/simd/kernels.h"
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
  alignas(32) int32_t carried[kMaxCars];  // Negative if so.

  Game* game;
  uint32_t cars;  // A bit for each that exists.
  float player_steer;
  float player_pedal;
  bool player_jumps;
  bool player_boosts;

  float boost_thrust;
  float lateral_kept;
  float damage_per_impact;
  float ceiling;                 // No higher meteor can touch a car or the road.
  uint32_t stretches_with_cars;  // The StretchBit of every z from which a meteor could touch one.
  uint32_t carrying[2];          // Bit i: whether the window's i-th slab carries.
  uint64_t suspect_meteors;
};

// Meteors of the whole tile, each as kMeteorStride * game + meteor. One long loop over a list is
// cheaper than a short one for each game, whose end the CPU cannot predict.
inline constexpr int kMeteorStride = 64;

inline constexpr int kIdsPerAppend = 8;

// Appends first + lane for each chosen lane, and writes scratch after them.
HWY_INLINE void AppendIds(uint32_t first, Mask chosen, uint16_t* ids, int& count) {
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

  size_t lines_fetched;     // Of each upcoming game.
  Game* games[kTileGames];  // As in `work`.
  MeteorList low;           // Each stands for a whole vector.
  MeteorList landed;
  MeteorList near;  // A car may touch them.
  // For the landed ones, by id.
  alignas(32) int32_t struck_slab[kTileGames * kMeteorStride];
  alignas(32) float blow[kTileGames * kMeteorStride];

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
  const uint64_t carrying = std::rotr(~fallen, Road::Cell(game.window_start)) & kWindow;
  std::memcpy(work.carrying, &carrying, sizeof(carrying));
}

HWY_INLINE Mask OverCarryingSlab(const Work& work, Floats x, Ints slab) {
  // Slabs outside the window, on either side, land on the last bit, which is never set.
  const Bits bit = hn::Min(hn::BitCast(kBits, slab - All(work.game->window_start)), All(63U));
  const Bits word = hn::IfThenElse(hn::RebindMask(kBits, hn::BitCast(kInt, bit) > All(31)),
                                   All(work.carrying[1]), All(work.carrying[0]));
  const Ints in_sign = hn::BitCast(kInt, word << hn::AndNot(bit, All(31U)));
  return hn::And(Where(hn::IsNegative(in_sign)), hn::Abs(x) <= All(kRoadHalfWidth));
}

// The road is cut into stretches of 16 fm, which take the 32 bits in turn.
HWY_INLINE Bits StretchBit(Floats z) {
  return All(1U) << (hn::BitCast(kBits, z + All(16 * kRounder)) & All(31U));
}

// Falls one frame.
HWY_INLINE void Fall(Floats& y, Floats& vy) {
  y = y + (vy - All(kGravity / 2));
  vy = vy - All(kGravity);
}

// The falling bodies that meet the road if it carries there. `depth` is that of their undersides.
HWY_INLINE Mask Meets(Floats y_before, Floats y, Floats vy, float depth) {
  return Every(vy < All(0.0f), y - All(depth) <= All(kMeetHighest),
               y_before - All(depth) >= All(kMeetLowest));
}

}  // namespace xworld::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // XWORLD_ENV_SIMD_TILE_INL_H_
