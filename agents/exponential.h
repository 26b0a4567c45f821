// Exponentials and logarithms from exactly rounded operations, since libm's bits differ between
// machines. They have no branches, so a loop over them runs in vectors.

#ifndef XWORLD_AGENTS_EXPONENTIAL_H_
#define XWORLD_AGENTS_EXPONENTIAL_H_

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "env/rules/arithmetic.h"

namespace xworld {

// For x <= 88, the error is within 3e-7 of the result.
inline float Exp(float x) {
  constexpr float kLowest = -87;
  constexpr float kLog2High = 0.693359375f;  // Its products with small whole numbers are exact.
  constexpr auto kLog2Low = static_cast<float>(std::numbers::ln2 - kLog2High);
  const float clamped = x > kLowest ? x : kLowest;
  const float doublings = Nearest(clamped * std::numbers::log2e_v<float>);
  const float r = (clamped - doublings * kLog2High) - doublings * kLog2Low;
  const float series =
      1 + r * (1 + r * (1 / 2.f + r * (1 / 6.f + r * (1 / 24.f + r * (1 / 120.f + r / 720)))));
  const auto power = std::bit_cast<float>((static_cast<int32_t>(doublings) + 127) << 23);
  return x < kLowest ? 0 : series * power;
}

// For x > 1e-300, the error is within 1e-9.
inline double Log(double x) {
  constexpr uint64_t kHalfsExponent = 1022;
  const auto bits = std::bit_cast<uint64_t>(x);
  const auto exponent = static_cast<int32_t>((bits >> 52) - kHalfsExponent);
  const auto fraction = std::bit_cast<double>(bits << 12 >> 12 | kHalfsExponent << 52);
  const double near_one = fraction * std::numbers::sqrt2;
  const double t = (near_one - 1) / (near_one + 1);
  const double s = t * t;
  return (exponent - 0.5) * std::numbers::ln2 +
         2 * t * (1 + s * (1 / 3. + s * (1 / 5. + s * (1 / 7. + s / 9))));
}

// The error is within 3e-7.
inline float Tanh(float x) {
  const float small = Exp(-2 * std::abs(x));
  return std::copysign((1 - small) / (1 + small), x);
}

inline constexpr double kHalfLogTwoPi = 0.91893853320467274;

}  // namespace xworld

#endif  // XWORLD_AGENTS_EXPONENTIAL_H_
