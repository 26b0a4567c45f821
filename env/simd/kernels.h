// The code that plays and observes games, once for each SIMD target and once as the reference.

#ifndef XWORLD_ENV_SIMD_KERNELS_H_
#define XWORLD_ENV_SIMD_KERNELS_H_

#include <span>
#include <string_view>
#include <vector>

#include "env/rules/controls.h"
#include "env/rules/game.h"

namespace xworld {

// Kernels take games a tile at a time and run each stage over the whole tile. That hides the
// latency of one game's arithmetic behind the others', and a tile stays in the first-level cache.
// They are fastest on tiles that follow each other in memory, since they fetch the next meanwhile.
inline constexpr int kTileGames = 8;

struct Turn {
  Game* game;
  Controls controls;
};

struct Kernels {
  std::string_view name;
  // Plays `frames` frames of each game, or up to its ending. At most kTileGames, none ended.
  void (*play)(std::span<const Turn> turns, int frames);
  // Writes the state observations of at most kTileGames, one after another.
  void (*observe)(std::span<const Game* const> games, float* out);
};

// The SIMD targets that this build has and this CPU runs, fastest first.
std::vector<Kernels> SimdKernels();

Kernels ReferenceKernels();

}  // namespace xworld

#endif  // XWORLD_ENV_SIMD_KERNELS_H_
