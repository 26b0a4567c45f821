// Rounding and trigonometry from +, - and * alone, since libm's results differ between machines.

#ifndef XWORLD_ENV_RULES_ARITHMETIC_H_
#define XWORLD_ENV_RULES_ARITHMETIC_H_

#include <array>
#include <cstdint>
#include <numbers>

namespace xworld {

inline constexpr float kTwoPi = 2 * std::numbers::pi_v<float>;

// Adding this to a float below 2^22 and taking it off again rounds to the nearest whole number.
inline constexpr float kRounder = 0x1.8p23f;

constexpr float Nearest(float value) { return (value + kRounder) - kRounder; }

constexpr int32_t Floor(float value) {
  const auto truncated = static_cast<int32_t>(value);
  return truncated - static_cast<int32_t>(static_cast<float>(truncated) > value);
}

// `value` limited to +-limit.
constexpr float Limit(float value, float limit) {
  const float raised = value > -limit ? value : -limit;
  return raised < limit ? raised : limit;
}

constexpr float WrapAngle(float angle) { return angle - kTwoPi * Nearest(angle * (1 / kTwoPi)); }

// Least-squares fits of sin(a/2)/a and cos(a/2) over +-pi, in rising powers of a^2.
using Polynomial = std::array<float, 5>;
inline constexpr Polynomial kHalfSine = {0.5f, -0.0208333209f, 0.000260406523f, -1.54734857e-06f,
                                         5.07611331e-09f};
inline constexpr Polynomial kHalfCosine = {1, -0.124999821f, 0.00260399561f, -2.16492608e-05f,
                                           9.05698627e-08f};

constexpr float Evaluate(const Polynomial& p, float x) {
  return (((p[4] * x + p[3]) * x + p[2]) * x + p[1]) * x + p[0];
}

struct Direction {
  float sin;
  float cos;
};

// For angles within +-pi. The error is under 1e-6, and an angle of 0 is exact.
constexpr Direction SinCos(float angle) {
  const float square = angle * angle;
  const float half_sine = angle * Evaluate(kHalfSine, square);
  const float twice = half_sine + half_sine;
  return {twice * Evaluate(kHalfCosine, square), 1 - twice * half_sine};
}

}  // namespace xworld

#endif  // XWORLD_ENV_RULES_ARITHMETIC_H_
