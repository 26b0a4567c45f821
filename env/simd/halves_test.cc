#include "env/simd/halves.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "gtest/gtest.h"
#include "hwy/targets.h"

namespace xworld {
namespace {

float ValueOf(int half) {
  const int exponent = half >> 10;
  return std::ldexp(static_cast<float>((half & 1023) + (exponent > 0 ? 1024 : 0)),
                    std::max(exponent, 1) - 25);
}

TEST(HalvesTest, EveryTargetRoundsToNearestEven) {
  std::vector<float> values;
  std::vector<uint16_t> expected;
  std::vector<float> rounded;
  const auto add = [&](float value, int half) {
    values.insert(values.end(), {value, -value});
    expected.insert(expected.end(), {uint16_t(half), uint16_t(half | 0x8000)});
    rounded.insert(rounded.end(), {ValueOf(half), -ValueOf(half)});
  };
  for (int half = 0; half < 0x7BFF; ++half) {
    const float tie = (ValueOf(half) + ValueOf(half + 1)) / 2;
    add(ValueOf(half), half);
    add(std::nextafter(tie, 0.0f), half);
    add(tie, half + half % 2);
    add(std::nextafter(tie, 1e9f), half + 1);
  }
  add(1e-30f, 0);
  for (int64_t left = hwy::SupportedTargets(); left != 0; left &= left - 1) {
    const int64_t target = left & -left;
    if (target == HWY_SCALAR) continue;  // It is not built.
    hwy::SetSupportedTargetsForTest(target);
    std::vector<uint16_t> halves(values.size());
    ToHalves(values, reinterpret_cast<char*>(halves.data()));
    EXPECT_EQ(halves, expected) << hwy::TargetName(target);
    std::vector<float> copy = values;
    RoundToHalves(copy);
    EXPECT_EQ(copy, rounded) << hwy::TargetName(target);
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace xworld
