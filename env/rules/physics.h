// What differs between worlds (docs/rules.md). The defaults give the numbers of constants.h.

#ifndef XWORLD_ENV_RULES_PHYSICS_H_
#define XWORLD_ENV_RULES_PHYSICS_H_

#include <algorithm>
#include <cstdint>

#include "env/rules/constants.h"
#include "env/rules/random.h"

namespace xworld {

inline constexpr int kMaxActionDelay = 16;  // f

struct Physics {
  float Gravity() const { return kGravity * gravity; }
  float SpawnHeight() const { return kMeteorRadius + (kSpawnHeight - kMeteorRadius) * gravity; }
  float Throttle() const { return kThrottle * power; }
  float BoostThrust() const { return kBoostThrust * power; }
  float LateralKept(bool rain) const { return 1 - (rain ? kGripWet : kGripDry) * grip; }
  float RoadHalfWidth() const { return kRoadHalfWidth * road_width; }
  // To be taken off vx. Adding no wind would turn a -0 into 0.
  float Counterwind() const { return 0 - wind; }

  bool operator==(const Physics&) const = default;

  float gravity = 1;
  float power = 1;
  float grip = 1;
  float road_width = 1;
  float wind = 0;
  int32_t action_delay = 0;
};

// An episode's physics, uniformly between `low` and `high`.
inline Physics DrawPhysics(const Physics& low, const Physics& high, uint64_t seed) {
  const auto draw = [&](int index, float Physics::* key) {
    return std::min(Uniform(seed, Purpose::kPhysics, index, low.*key, high.*key), high.*key);
  };
  const uint64_t delays = high.action_delay - low.action_delay + 1;
  return {.gravity = draw(0, &Physics::gravity),
          .power = draw(1, &Physics::power),
          .grip = draw(2, &Physics::grip),
          .road_width = draw(3, &Physics::road_width),
          .wind = draw(4, &Physics::wind),
          .action_delay = low.action_delay +
                          static_cast<int32_t>(RandomBits(seed, Purpose::kPhysics, 5) % delays)};
}

}  // namespace xworld

#endif  // XWORLD_ENV_RULES_PHYSICS_H_
