// What an action means to a player's car.

#ifndef XWORLD_ENV_RULES_CONTROLS_H_
#define XWORLD_ENV_RULES_CONTROLS_H_

#include <array>
#include <cstdint>

#include "env/rules/arithmetic.h"

namespace xworld {

inline constexpr int kDiscreteActions = 36;
inline constexpr int kContinuousActionSize = 4;

// Steer and pedal are quantised, so that a recording of them is small and exact.
struct Controls {
  static constexpr int kFull = 127;

  float Steer() const { return static_cast<float>(steer) / kFull; }
  float Pedal() const { return static_cast<float>(pedal) / kFull; }

  int8_t steer = 0;
  int8_t pedal = 0;
  bool jump = false;
  bool boost = false;
};

// `steer` and `pedal` are -1, 0 or 1.
constexpr int32_t DiscreteAction(int steer, int pedal, bool jump = false, bool boost = false) {
  return (steer + 1) + 3 * (pedal + 1) + 9 * int{jump} + 18 * int{boost};
}

constexpr Controls DiscreteControls(int32_t action) {
  return {.steer = static_cast<int8_t>((action % 3 - 1) * Controls::kFull),
          .pedal = static_cast<int8_t>((action / 3 % 3 - 1) * Controls::kFull),
          .jump = action / 9 % 2 == 1,
          .boost = action >= 18};
}

// `action` is steer, pedal, jump and boost, none of them NaN.
constexpr Controls ContinuousControls(const float* action) {
  return {.steer = static_cast<int8_t>(Nearest(Limit(action[0], 1) * Controls::kFull)),
          .pedal = static_cast<int8_t>(Nearest(Limit(action[1], 1) * Controls::kFull)),
          .jump = action[2] > 0,
          .boost = action[3] > 0};
}

// This is the inverse of ContinuousControls().
inline std::array<float, kContinuousActionSize> ContinuousAction(Controls controls) {
  return {controls.Steer(), controls.Pedal(), controls.jump ? 1.0f : -1.0f,
          controls.boost ? 1.0f : -1.0f};
}

}  // namespace xworld

#endif  // XWORLD_ENV_RULES_CONTROLS_H_
