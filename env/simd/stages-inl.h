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
#include <type_traits>

#include "env/simd/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace xworld::HWY_NAMESPACE {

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
    for (const int offset : offsets) {
      __builtin_prefetch(reinterpret_cast<const char*>(work.upcoming) + offset);
    }
    if constexpr (std::is_void_v<decltype(kStage(work))>) {
      kStage(work);
    } else {
      found |= GameSet{kStage(work)} << i;
    }
  }
  return found;
}

}  // namespace xworld::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // XWORLD_ENV_SIMD_STAGES_INL_H_
