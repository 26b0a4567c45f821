// Vector types and small helpers for the kernels. Each lane is a game.
//
// Only operations that give equal bits on every target belong in a kernel: no MulAdd, approximate
// reciprocal or sum across lanes, and no Min or Max that must choose between 0 and -0.

#if defined(XWORLD_ENV_SIMD_LANES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef XWORLD_ENV_SIMD_LANES_INL_H_
#undef XWORLD_ENV_SIMD_LANES_INL_H_
#else
#define XWORLD_ENV_SIMD_LANES_INL_H_
#endif

#include <cstdint>
#include <type_traits>

#include "env/rules/arithmetic.h"
#include "env/simd/kernels.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace xworld::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::CappedTag<float, kBlockGames>;
using IntTag = hn::RebindToSigned<FloatTag>;
using BitsTag = hn::RebindToUnsigned<FloatTag>;
using Floats = hn::Vec<FloatTag>;
using Ints = hn::Vec<IntTag>;
using Bits = hn::Vec<BitsTag>;
using Mask = hn::Mask<FloatTag>;

inline constexpr FloatTag kFloat;
inline constexpr IntTag kInt;
inline constexpr BitsTag kBits;
inline constexpr int kLanes = static_cast<int>(hn::MaxLanes(kFloat));
inline constexpr LaneSet kAllLanes = (1U << kLanes) - 1;

// A target with narrow vectors takes a block in several parts. This is the first lane of one, and
// reads and writes that part of a row.
struct Part {
  HWY_INLINE Floats operator()(const Row<float>& row) const { return hn::LoadU(kFloat, row + at); }
  HWY_INLINE Ints operator()(const Row<int32_t>& row) const { return hn::LoadU(kInt, row + at); }
  HWY_INLINE Bits operator()(const Row<uint32_t>& row) const { return hn::LoadU(kBits, row + at); }
  HWY_INLINE void Write(Row<float>& row, Floats values) const {
    hn::StoreU(values, kFloat, row + at);
  }
  HWY_INLINE void Write(Row<int32_t>& row, Ints values) const {
    hn::StoreU(values, kInt, row + at);
  }

  HWY_INLINE LaneSet lanes() const { return kAllLanes << at; }
  HWY_INLINE LaneSet Lanes(Mask mask) const { return hn::BitsFromMask(kFloat, mask) << at; }
  HWY_INLINE Mask MaskOf(LaneSet lanes) const {
    const Bits own_bit = hn::Set(kBits, 1) << hn::Iota(kBits, 0);
    return hn::RebindMask(kFloat, hn::TestBit(hn::Set(kBits, lanes >> at), own_bit));
  }

  ptrdiff_t at;
  int players;  // The block's.
};

// Calls body(players). The wide targets compile it a second time for the solo game, where the loops
// over the players then cost nothing.
HWY_INLINE void WithPlayers(const Block& block, const auto& body) {
  kLanes >= 8 && block.players == 1 ? body(std::integral_constant<int, 1>()) : body(block.players);
}

HWY_INLINE Floats All(float value) { return hn::Set(kFloat, value); }
HWY_INLINE Ints All(int32_t value) { return hn::Set(kInt, value); }
HWY_INLINE Bits All(uint32_t value) { return hn::Set(kBits, value); }

HWY_INLINE Mask Where(hn::Mask<IntTag> mask) { return hn::RebindMask(kFloat, mask); }
HWY_INLINE hn::Mask<IntTag> ForInts(Mask mask) { return hn::RebindMask(kInt, mask); }
HWY_INLINE bool Any(Mask mask) { return !hn::AllFalse(kFloat, mask); }

// Whether each lane's CarSet holds `car`.
HWY_INLINE Mask Has(Ints cars, int car) { return Where(hn::TestBit(cars, All(1 << car))); }

template <typename... Masks>
HWY_INLINE Mask Every(Mask first, Masks... others) {
  ((first = hn::And(first, others)), ...);
  return first;
}

// Keeps a store of a choice from becoming a masked store, which is very slow on AMD's CPUs.
HWY_INLINE void Fence() { asm volatile("" ::: "memory"); }

// The twins of the functions in arithmetic.h and road.h.

HWY_INLINE Floats Limit(Floats value, float limit) {
  return hn::Min(hn::Max(value, All(-limit)), All(limit));
}

HWY_INLINE Floats WrapAngle(Floats angle) {
  const Floats turns = (angle * All(1 / kTwoPi) + All(kRounder)) - All(kRounder);
  return angle - All(kTwoPi) * turns;
}

HWY_INLINE Floats Evaluate(const Polynomial& p, Floats x) {
  return (((All(p[4]) * x + All(p[3])) * x + All(p[2])) * x + All(p[1])) * x + All(p[0]);
}

HWY_INLINE void SinCos(Floats angle, Floats& sin, Floats& cos) {
  const Floats square = angle * angle;
  const Floats half_sine = angle * Evaluate(kHalfSine, square);
  const Floats twice = half_sine + half_sine;
  sin = twice * Evaluate(kHalfCosine, square);
  cos = All(1.0f) - twice * half_sine;
}

HWY_INLINE Ints SlabsAt(Floats z) {
  return hn::ConvertInRangeTo(kInt, hn::Floor(z * All(1 / kSlabLength)));
}

}  // namespace xworld::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // XWORLD_ENV_SIMD_LANES_INL_H_
