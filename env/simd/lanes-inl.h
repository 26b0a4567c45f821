// Vector types and small helpers for the kernels. Lanes run across the bodies of one game.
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

#include "env/rules/arithmetic.h"
#include "env/rules/game.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace xworld::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Eight cars fill a vector, or two on 128-bit targets.
using FloatTag = hn::CappedTag<float, kMaxCars>;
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

HWY_INLINE Floats All(float value) { return hn::Set(kFloat, value); }
HWY_INLINE Ints All(int32_t value) { return hn::Set(kInt, value); }
HWY_INLINE Bits All(uint32_t value) { return hn::Set(kBits, value); }

HWY_INLINE Floats Read(const float* from) { return hn::LoadU(kFloat, from); }
HWY_INLINE Ints Read(const int32_t* from) { return hn::LoadU(kInt, from); }
HWY_INLINE void Write(float* to, Floats values) { hn::StoreU(values, kFloat, to); }
HWY_INLINE void Write(int32_t* to, Ints values) { hn::StoreU(values, kInt, to); }

// first, first + 1, ...
HWY_INLINE Ints Counting(int first) { return hn::Iota(kInt, 0) + All(first); }

HWY_INLINE Mask Where(hn::Mask<IntTag> mask) { return hn::RebindMask(kFloat, mask); }
HWY_INLINE hn::Mask<IntTag> ForInts(Mask mask) { return hn::RebindMask(kInt, mask); }

template <typename... Masks>
HWY_INLINE Mask Every(Mask first, Masks... others) {
  ((first = hn::And(first, others)), ...);
  return first;
}

HWY_INLINE uint64_t BitsOf(Mask mask) { return hn::BitsFromMask(kFloat, mask); }

// A vector of value_of(0), value_of(1), ...
template <typename Tag, typename Function>
HWY_INLINE hn::Vec<Tag> Collect(Tag tag, Function value_of) {
  alignas(32) hn::TFromD<Tag> values[kLanes];
#pragma GCC unroll 8
  for (int lane = 0; lane < kLanes; ++lane) values[lane] = value_of(lane);
  return hn::Load(tag, values);
}

HWY_INLINE uint32_t UnionOf(Bits bits) {
  if constexpr (kLanes == 8) bits = bits | hn::Reverse(kBits, bits);
  if constexpr (kLanes >= 4) bits = bits | hn::Reverse4(kBits, bits);
  if constexpr (kLanes >= 2) bits = bits | hn::Reverse2(kBits, bits);
  return hn::GetLane(bits);
}

// Appends the chosen values to a list that has room for a whole vector more. CompressStore() would
// be an instruction that takes AMD's Zen 4 over a hundred cycles.
HWY_INLINE void Append(Ints values, Mask chosen, int32_t* list, int& count) {
  Write(list + count, hn::Compress(values, ForInts(chosen)));
  count += static_cast<int>(hn::CountTrue(kFloat, chosen));
}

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

// Unlike SlabAt(), this can use the target's rounding instruction.
HWY_INLINE int32_t SlabUnder(float z) {
  const hn::CappedTag<float, 1> one;
  const auto slab = hn::Floor(hn::Set(one, z * (1 / kSlabLength)));
  return hn::GetLane(hn::ConvertInRangeTo(hn::RebindToSigned<decltype(one)>(), slab));
}

}  // namespace xworld::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // XWORLD_ENV_SIMD_LANES_INL_H_
