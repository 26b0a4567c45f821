// Moves games between blocks, several at a time.

#ifndef XWORLD_ENV_SIMD_SWAP_GAMES_H_
#define XWORLD_ENV_SIMD_SWAP_GAMES_H_

#include "env/simd/block.h"

namespace xworld {

// The kernels play a block in parts of this many lanes, and skip a part in which no game plays.
int PartLanes();

// Swaps the first of `lanes` with the first of `others_lanes`, and so on. The two sets are equally
// large, have no game in common, and each lies within one part.
void SwapGames(Block& block, LaneSet lanes, Block& other, LaneSet others_lanes);

}  // namespace xworld

#endif  // XWORLD_ENV_SIMD_SWAP_GAMES_H_
