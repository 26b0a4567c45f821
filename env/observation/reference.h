// The observation, written plainly. The SIMD engine must equal this bit for bit.

#ifndef XWORLD_ENV_OBSERVATION_REFERENCE_H_
#define XWORLD_ENV_OBSERVATION_REFERENCE_H_

#include <cstdint>

#include "env/rules/game.h"

namespace xworld::reference {

// The bodies that have left a trace in an observation, as a bit for each index.
struct Shown {
  CarSet cars = 0;
  uint64_t meteors = 0;
};

// Writes the values of a player's state observation to `out`: obs::Size(version) of them.
Shown Observe(const Game& game, int player, float* out, int version = 0);

// Writes the nearest `most` objects, and then zeros. The mask says which are there.
Shown ObserveObjects(const Game& game, int player, int most, float* objects, bool* mask);

}  // namespace xworld::reference

#endif  // XWORLD_ENV_OBSERVATION_REFERENCE_H_
