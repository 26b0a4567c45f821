// A hand-written driver that dodges, jumps gaps, boosts and recovers from spins.

#ifndef XWORLD_AGENTS_SCRIPTED_H_
#define XWORLD_AGENTS_SCRIPTED_H_

#include <cstdint>

namespace xworld {

// The discrete action for one state observation, to be held for `frame_skip` frames.
int32_t ScriptedAction(const float* observation, int frame_skip);

}  // namespace xworld

#endif  // XWORLD_AGENTS_SCRIPTED_H_
