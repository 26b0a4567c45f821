// The observation, written plainly. The SIMD engine must equal this bit for bit.

#ifndef XWORLD_ENV_OBSERVATION_REFERENCE_H_
#define XWORLD_ENV_OBSERVATION_REFERENCE_H_

#include "env/rules/game.h"

namespace xworld::reference {

// Writes the values of a player's state observation to `out`: obs::Size(version) of them.
void Observe(const Game& game, int player, float* out, int version = 0);

// Writes the nearest `most` objects, and then zeros. The mask says which are there.
void ObserveObjects(const Game& game, int player, int most, float* objects, bool* mask);

}  // namespace xworld::reference

#endif  // XWORLD_ENV_OBSERVATION_REFERENCE_H_
