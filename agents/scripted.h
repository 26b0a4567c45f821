// A hand-written agent that dodges, jumps gaps, boosts and recovers from spins.

#ifndef XWORLD_AGENTS_SCRIPTED_H_
#define XWORLD_AGENTS_SCRIPTED_H_

#include <cstdint>
#include <optional>

namespace xworld {

// Gives the discrete action for one state observation, to be held for `frame_skip` frames. It
// steers for the x of `lane`, if given, instead of choosing one.
int32_t ScriptedAction(const float* observation, int frame_skip,
                       std::optional<float> lane = std::nullopt);

}  // namespace xworld

#endif  // XWORLD_AGENTS_SCRIPTED_H_
