// Keeps memory ahead of the arithmetic. A batch does not fit in a core's own caches, so every step
// reads every game from further away.

#if defined(XWORLD_ENV_SIMD_STAGES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef XWORLD_ENV_SIMD_STAGES_INL_H_
#undef XWORLD_ENV_SIMD_STAGES_INL_H_
#else
#define XWORLD_ENV_SIMD_STAGES_INL_H_
#endif

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include "env/observation/observation.h"
#include "env/simd/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace xworld::HWY_NAMESPACE {

// Fetches what lies `offset` bytes into the row that is a tile after `row`. That may be past the
// end of the batch, which is harmless.
HWY_INLINE void FetchNextTile(const void* row, size_t row_bytes, size_t offset) {
  const uintptr_t address = reinterpret_cast<uintptr_t>(row) + kTileGames * row_bytes + offset;
  __builtin_prefetch(reinterpret_cast<const void*>(address));  // NOLINT(performance-no-int-to-ptr)
}

// The offsets of the cache lines of a game that nearly every step uses: all before the meteors, and
// the first of each of their six arrays.
inline constexpr auto kBusyLines = [] {
  constexpr int kBeforeMeteors = offsetof(Game, meteors) / kCacheLine;
  std::array<int, kBeforeMeteors + 6> offsets;
  for (int i = 0; i < kBeforeMeteors; ++i) offsets[i] = i * kCacheLine;
  for (int i = 0; i < 6; ++i) {
    offsets[kBeforeMeteors + i] = offsetof(Game, meteors) + i * sizeof(float[kMaxMeteors]);
  }
  return offsets;
}();

// Fetches the lines that only some games use, in time for the meteors' part of the first frame.
HWY_INLINE void FetchOtherLines(const Game& game) {
  constexpr int kPerLine = kCacheLine / sizeof(float);
  const int further = game.meteor_count >= kPerLine ? kPerLine : 0;
  for (const Vec3Array<kMaxMeteors>* array : {&game.meteors.position, &game.meteors.velocity}) {
    for (const float* values : {array->x, array->y, array->z}) __builtin_prefetch(values + further);
  }
}

// Runs one stage of a frame over a tile, and returns the games for which it returns true, if it
// returns anything. It also fetches `kLines` more busy lines of the upcoming games, so that waiting
// for memory overlaps with arithmetic all through a step.
template <auto kStage, int kLines>
HWY_INLINE GameSet RunStage(Tile& tile) {
  std::array<int, kLines> offsets;
  for (int& offset : offsets) {
    offset = kBusyLines[std::min(tile.lines_fetched++, kBusyLines.size() - 1)];
  }
  GameSet found = 0;
  for (int i = 0, count = tile.count; i < count; ++i) {
    Work& work = tile.work[i];
    for (const int offset : offsets) FetchNextTile(work.game, sizeof(Game), offset);
    if constexpr (std::is_void_v<decltype(kStage(work))>) {
      kStage(work);
    } else {
      found |= GameSet{kStage(work)} << i;
    }
  }
  return found;
}

// A step of one frame has no time to fetch every busy line, so its observation fetches the last
// ones, after as many of the next tile's observations.
inline constexpr int kObservationLines = obs::kSize * sizeof(float) / kCacheLine + 1;

// Calls stage(i) for each game, and fetches those lines from `kFirst` up to `kEnd`.
template <int kFirst, int kEnd, typename Stage>
HWY_INLINE void RunObservationStage(std::span<const Game* const> games, const float* out,
                                    const Stage& stage) {
  static_assert(kEnd <= 2 * kObservationLines);
  for (size_t i = 0; i < games.size(); ++i) {
    for (size_t line = kFirst; line < kEnd; ++line) {
      if (line < kObservationLines) {
        FetchNextTile(out + i * obs::kSize, obs::kSize * sizeof(float), line * kCacheLine);
      } else {
        FetchNextTile(games[i], sizeof(Game),
                      kBusyLines.end()[static_cast<int>(line) - 2 * kObservationLines]);
      }
    }
    stage(i);
  }
}

}  // namespace xworld::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // XWORLD_ENV_SIMD_STAGES_INL_H_
