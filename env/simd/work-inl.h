// What the stages of a frame hand to each other, and what both cars and meteors do.

#if defined(XWORLD_ENV_SIMD_WORK_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef XWORLD_ENV_SIMD_WORK_INL_H_
#undef XWORLD_ENV_SIMD_WORK_INL_H_
#else
#define XWORLD_ENV_SIMD_WORK_INL_H_
#endif

#include <cstdint>

#include "env/rules/contact.h"
#include "env/rules/endings.h"
#include "env/rules/events.h"
#include "env/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace xworld::HWY_NAMESPACE {

// A batch does not fit in a core's own caches. More() is called all through a step, so that waiting
// for the next block overlaps with the arithmetic.
struct Prefetcher {
  static constexpr int kLines = 1 + kLanes / 3;
  static constexpr int kMostLines = kLanes;

  HWY_INLINE void More() {
    for (ptrdiff_t i = 0; i < kLines; ++i) __builtin_prefetch(at + i * kCacheLine, 0, 2);
    if (stride > 2 * kLines * kCacheLine - kCacheLine) {
      for (ptrdiff_t i = kLines; i < kMostLines; ++i) {
        __builtin_prefetch(at + i * kCacheLine, 0, 2);
      }
    }
    at += stride;
  }

  const char* at;
  ptrdiff_t stride;
};

inline constexpr int kMostBlows = (kMaxMeteors + 1) * kLanes;  // With room for a whole vector more.

// One part of a block during a step.
struct Work {
  Floats steers[kMaxCars];
  Mask jumps[kMaxPlayers];
  Mask boosts[kMaxPlayers];
  Ints present;  // 0 in the lanes that do not play.

  Floats leader_z;
  Floats throttle[kMaxCars];
  Floats braking[kMaxCars];
  Floats sin[kMaxCars];
  Floats cos[kMaxCars];
  Ints spots[kMaxCars];  // See Spots().
  Floats ceiling;        // No higher meteor can touch a car or the road.

  alignas(kCacheLine) Row<int32_t> leader = {};
  Vec3Row car_starts[kMaxCars];
  Vec3Row meteor_starts[kMaxMeteors];  // Only the suspects' starts are filled in.
  Row<uint64_t> fallen;                // A bit for each cell of the road.

  // Bit i stands for the meteors i and i + 32.
  Row<uint32_t> suspect_meteors;
  Row<uint32_t> lost_meteors;

  // The meteors that have landed, in order: where, and how hard.
  int32_t struck[kMostBlows];  // See DamageOffsets().
  float blows[kMostBlows];
  int landed;

  LaneSet playing;
  LaneSet cars_may_touch;
  LaneSet meteors_may_touch;
  LaneSet pushed_leaders;  // A contact has moved their leaders since `leader_z` was found.
  LaneSet may_lose_rivals;
  LaneSet may_lose_meteors;
  int most_cars;
  Prefetcher upcoming;
};

HWY_INLINE Floats RoadHalfWidths(const Block& block, Part in) {
  return All(kRoadHalfWidth) * in(block.cached.road_width);
}

// The road as it is on this frame.
struct CarryingSlabs {
  HWY_INLINE CarryingSlabs(const Block& block, Part in, const Work& work)
      : origin(in(block.origin_slab) - in(block.window_start)),
        half_width(RoadHalfWidths(block, in)) {
    const auto* halves = reinterpret_cast<const uint32_t*>(work.fallen + in.at);
    const Bits some = hn::LoadU(kBits, halves);
    const Bits others = hn::LoadU(kBits, halves + kLanes);
    const Bits cell = hn::BitCast(kBits, in(block.window_start));
    const auto late = hn::TestBit(cell, All(32U));
    const Bits even = hn::ConcatEven(kBits, others, some);
    const Bits odd = hn::ConcatOdd(kBits, others, some);
    const Bits near = hn::IfThenElse(late, odd, even);
    const Bits far = hn::IfThenElse(late, even, odd);
    const Bits right = cell & All(31U);
    const Bits left = right ^ All(31U);
    first = hn::Not((near >> right) | (far + far) << left);
    second =
        hn::AndNot((far >> right) | (near + near) << left, All((1U << (kWindowSlabs - 32)) - 1));
  }

  // The slabs are counted from the window's start.
  HWY_INLINE Ints SlabsUnder(Floats z) const { return SlabsAt(z) + origin; }

  HWY_INLINE Mask Carry(Floats x, Ints slab) const {
    // Slabs outside the window, on either side, land on the last bit, which is never set.
    const Bits bit = hn::Min(hn::BitCast(kBits, slab), All(63U));
    const Bits word =
        hn::IfThenElse(hn::RebindMask(kBits, hn::BitCast(kInt, bit) > All(31)), second, first);
    const Ints in_sign = hn::BitCast(kInt, word << hn::AndNot(bit, All(31U)));
    return hn::And(Where(hn::IsNegative(in_sign)), hn::Abs(x) <= half_width);
  }

  Ints origin;
  Floats half_width;
  Bits first;  // Bit i: whether the window's i-th slab carries.
  Bits second;
};

struct Gravity {
  HWY_INLINE Gravity(const Block& block, Part in)
      : whole(in(block.cached.gravity)), half(whole * All(0.5f)) {}

  // Falls one frame.
  HWY_INLINE void Fall(Floats& y, Floats& vy) const {
    y = y + (vy - half);
    vy = vy - whole;
  }

  Floats whole;
  Floats half;
};

// The falling bodies that meet the road if it carries there. `depth` is that of their undersides.
HWY_INLINE Mask Meets(Floats y_before, Floats y, Floats vy, float depth) {
  return Every(vy < All(0.0f), y - All(depth) <= All(kMeetHighest),
               y_before - All(depth) >= All(kMeetLowest));
}

// A spot is an x and a z in 16 bits each, so that three instructions compare two of them. Spots
// wrap around, which can make bodies seem near that are not, but never the reverse.
inline constexpr float kSpotsPerFm = 32;

HWY_INLINE Ints Spots(Floats x, Floats z) {
  const hn::Repartition<int16_t, IntTag> shorts;
  const Ints across = hn::ConvertInRangeTo(kInt, x * All(kSpotsPerFm));
  const Ints along = hn::ShiftLeft<16>(hn::ConvertInRangeTo(kInt, z * All(kSpotsPerFm)));
  return hn::BitCast(kInt, hn::OddEven(hn::BitCast(shorts, along), hn::BitCast(shorts, across)));
}

// An absent car's spot is far to the side, and apart from the others.
HWY_INLINE Ints NoSpots(int car) { return All(4096 * car); }

HWY_INLINE Ints SquaredDistance(Ints spots, Ints others) {
  const hn::Repartition<int16_t, IntTag> shorts;
  const auto offset = hn::BitCast(shorts, spots) - hn::BitCast(shorts, others);
  return hn::WidenMulPairwiseAdd(kInt, offset, offset);
}

// Rounding adds less than 1 to each of the two offsets.
HWY_INLINE Mask MayBeWithin(Ints squared_distance, float reach) {
  const auto widened = static_cast<int32_t>(reach * kSpotsPerFm) + 2;
  return Where(squared_distance < All(widened * widened));
}

}  // namespace xworld::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // XWORLD_ENV_SIMD_WORK_INL_H_
