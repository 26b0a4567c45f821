#include "env/simd/halves.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "env/simd/halves.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace xworld::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> kFloats;
constexpr hn::Rebind<hwy::float16_t, decltype(kFloats)> kHalves;
constexpr size_t kLanes = hn::MaxLanes(kFloats);

void Narrow(const float* values, size_t count, char* halves) {
  auto* out = reinterpret_cast<hwy::float16_t*>(halves);
  size_t i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    hn::StoreU(hn::DemoteTo(kHalves, hn::LoadU(kFloats, values + i)), kHalves, out + i);
  }
  hn::StoreN(hn::DemoteTo(kHalves, hn::LoadN(kFloats, values + i, count - i)), kHalves, out + i,
             count - i);
}

void Round(float* values, size_t count) {
  for (size_t i = 0; i < count; i += kLanes) {
    const auto halves = hn::DemoteTo(kHalves, hn::LoadN(kFloats, values + i, count - i));
    hn::StoreN(hn::PromoteTo(kFloats, halves), kFloats, values + i, count - i);
  }
}

}  // namespace
}  // namespace xworld::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace xworld {

HWY_EXPORT(Narrow);
HWY_EXPORT(Round);

void ToHalves(std::span<const float> values, char* halves) {
  HWY_DYNAMIC_DISPATCH(Narrow)(values.data(), values.size(), halves);
}

void RoundToHalves(std::span<float> values) {
  HWY_DYNAMIC_DISPATCH(Round)(values.data(), values.size());
}

}  // namespace xworld
#endif  // HWY_ONCE
