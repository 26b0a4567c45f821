// The terms of rewards and costs (docs/environment.md). They change nothing in a game.

#ifndef XWORLD_ENV_RULES_TERMS_H_
#define XWORLD_ENV_RULES_TERMS_H_

#include <array>
#include <cstdint>
#include <string_view>

namespace xworld {

namespace term {
enum Term : uint8_t {
  kProgress,
  kContact,
  kFall,
  kPlace,
  kTime,
  kNear,
  kEdge,
  kAir,
  kLateral,
  kSteer
};
}  // namespace term

inline constexpr int kTermCount = term::kSteer + 1;

inline constexpr std::array<std::string_view, kTermCount> kTermNames = {
    "progress", "contact", "fall", "place", "time", "near", "edge", "air", "lateral", "steer"};

// The terms before this follow from how a player stands before and after a step. The others are
// counted on each frame, which is done only where they are wanted.
inline constexpr int kFirstCounted = term::kTime;

inline constexpr float kNearGap = 2;   // fm between two bodies' surfaces
inline constexpr float kEdgeBand = 2;  // fm

using Terms = std::array<float, kTermCount>;

}  // namespace xworld

#endif  // XWORLD_ENV_RULES_TERMS_H_
