// The rules and the observation, written plainly. The SIMD engine must equal this bit for bit.

#ifndef XWORLD_ENV_REFERENCE_H_
#define XWORLD_ENV_REFERENCE_H_

#include "env/controls.h"
#include "env/game.h"

namespace xworld::reference {

// Plays one frame of a game that has not ended.
void PlayFrame(Game& game, Controls controls);

// Writes the state observation's values to `out`.
void Observe(const Game& game, float* out);

}  // namespace xworld::reference

#endif  // XWORLD_ENV_REFERENCE_H_
