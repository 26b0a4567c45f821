// What a batch and its calls take of the memory.

#ifndef XWORLD_RPC_SERVICE_MEMORY_H_
#define XWORLD_RPC_SERVICE_MEMORY_H_

#include <cstdint>

#include "absl/status/status.h"
#include "env/batch/checkpoint.h"
#include "env/batch/spec.h"
#include "env/simd/block.h"

namespace xworld {

inline constexpr int64_t kMaxReplyBytes = 2'000'000'000;  // A message holds less than 2 GiB.

// Upper estimates, for the quota.
inline constexpr int64_t kBytesPerBatch = 1 << 18;
inline constexpr int64_t kBytesPerCopy = sizeof(Game) + 200;  // Of a game, out of its block.
inline constexpr int64_t kCopiesOfResults = 4;  // Two kept, one being written and one being sent.
inline constexpr int64_t kBytesPerGlCamera = 16 << 20;
inline constexpr int64_t kBytesPerCanvasPixel = 40;
inline constexpr int64_t kBytesPerState = 12 << 10;
inline constexpr int64_t kBytesPerRecord = 256;  // For each player.

inline int64_t BytesPerGame(const Config& config) {
  return static_cast<int64_t>(sizeof(Block) + (Players(config) - 1) * sizeof(PlayerRow)) /
             kBlockGames +
         200;
}

inline int64_t BytesPerState(const Config& config) {
  return kBytesPerState + (Players(config) - 1) * 1500;
}

// In SAME_STEP mode every game may end at once, and then has two rows.
inline int64_t ResultBytesPerGame(const v1::Spec& spec) {
  size_t bytes = 0;
  for (const v1::TensorSpec& result : spec.results()) bytes += RowBytes(result);
  return static_cast<int64_t>(bytes) * (spec.autoreset() == v1::SAME_STEP ? 2 : 1);
}

// This is no refusal, which would mean that nothing has changed.
inline absl::Status OutOfMemoryInMidCall() {
  return absl::InternalError("the server ran out of memory, perhaps after the games had moved");
}

}  // namespace xworld

#endif  // XWORLD_RPC_SERVICE_MEMORY_H_
