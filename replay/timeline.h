// What happened to the players in a replay.

#ifndef XWORLD_REPLAY_TIMELINE_H_
#define XWORLD_REPLAY_TIMELINE_H_

#include <deque>

#include "env/simd/kernels.h"
#include "replay/format.h"

namespace xworld {

// The events up to frame `until`, in order; at most the last 10,000.
std::deque<v1::Event> Timeline(const Replay& replay, Kernels kernels, int until);

}  // namespace xworld

#endif  // XWORLD_REPLAY_TIMELINE_H_
