// The trajectory that ties rules version 0 and observation version 0 to their behaviour.

#ifndef XWORLD_TESTS_BITS_GOLDEN_H_
#define XWORLD_TESTS_BITS_GOLDEN_H_

#include <cstdint>

#include "env/batch/batch.h"

namespace xworld {

// Once released these versions never change, and so neither does this.
inline constexpr uint64_t kGoldenHash = 0x9B087BF4E6C40B98;

// Steers for the middle at full throttle, with a random action now and then. `row` is in `seen`.
int32_t GoldenAction(const Timestep& seen, int row);

// Plays the golden games in `batch`, which has the default config and NEXT_STEP mode, from
// `first_slot` on. Hashes their observations, rewards, flags, info and states.
uint64_t PlayGoldenGames(Batch& batch, int first_slot = 0);

}  // namespace xworld

#endif  // XWORLD_TESTS_BITS_GOLDEN_H_
