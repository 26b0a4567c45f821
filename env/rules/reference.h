// The rules, written plainly. The SIMD engine must equal this bit for bit.

#ifndef XWORLD_ENV_RULES_REFERENCE_H_
#define XWORLD_ENV_RULES_REFERENCE_H_

#include "env/rules/controls.h"
#include "env/rules/game.h"

namespace xworld::reference {

// Plays one frame of a game that has not ended. If `counted` is not null, it adds to each player's.
void PlayFrame(Game& game, const AllControls& controls, Terms* counted = nullptr);

}  // namespace xworld::reference

#endif  // XWORLD_ENV_RULES_REFERENCE_H_
