// The config's physics, whose keys are values or ranges.

#ifndef XWORLD_CONFIGS_PHYSICS_H_
#define XWORLD_CONFIGS_PHYSICS_H_

#include "absl/status/status.h"
#include "configs/config.pb.h"

namespace xworld {

inline constexpr int kLongestDelay = 16;  // f

// Every key at its default.
const v1::Config::Physics& DefaultPhysics();

// Replaces the keys that `changes` has.
void MergePhysics(const v1::Config::Physics& changes, v1::Config::Physics& physics);

absl::Status CheckPhysics(const v1::Config::Physics& physics);

// Drops the keys that are at their defaults, and the second end of a range of one value. Equal
// worlds then have equal configs.
void ShortenPhysics(v1::Config& config);

}  // namespace xworld

#endif  // XWORLD_CONFIGS_PHYSICS_H_
