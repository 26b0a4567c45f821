// The code that plays and observes games, once for each SIMD target and once as the reference.

#ifndef XWORLD_ENV_SIMD_KERNELS_H_
#define XWORLD_ENV_SIMD_KERNELS_H_

#include <string_view>
#include <vector>

#include "env/rules/controls.h"
#include "env/simd/block.h"

namespace xworld {

using TermRows = Row<float>[kTermCount];

// What a block's lanes are to do in one step.
struct Orders {
  LaneSet playing = 0;  // None of them may have ended.
  LaneSet waiting = 0;  // They stay as they are, which costs two copies. The rest are spoilt.
  Row<Controls> controls[kMaxPlayers] = {};
  // If it is not null, each player's counted terms are written here. They must be 0 before.
  TermRows* counted = nullptr;
};

struct Kernels {
  std::string_view name;
  // Plays `frames` frames of each game, or up to its ending. Meanwhile it fetches `upcoming`.
  void (*play)(Block& block, const Orders& orders, int frames, const Block& upcoming);
  // Writes a player's state observation in each of `lanes` where `out` says.
  void (*observe)(const Block& block, int player, LaneSet lanes, const Row<float*>& out,
                  int version);
  // Writes a player's nearest `most` objects and their mask in each of `lanes`.
  void (*observe_objects)(const Block& block, int player, LaneSet lanes, int most,
                          const Row<float*>& objects, const Row<bool*>& masks);
};

// The SIMD targets that this build has and this CPU runs, fastest first.
std::vector<Kernels> SimdKernels();

Kernels ReferenceKernels();

}  // namespace xworld

#endif  // XWORLD_ENV_SIMD_KERNELS_H_
