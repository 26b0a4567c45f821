#include "rpc/host/memory.h"

#include "env/batch/checkpoint.h"
#include "env/batch/spec.h"
#include "env/simd/block.h"
#include "replay/playback.h"

namespace xworld {

int64_t BytesOf(const Holdings& holdings, const v1::Spec& spec) {
  const Config& config = spec.config();
  const int64_t players = Players(config);
  const bool gl =
      HasPixels(config.observation()) && config.camera().renderer() == Config::Camera::GL;
  const int64_t block = sizeof(Block) + (players - 1) * sizeof(PlayerRow);
  size_t row = 0;
  for (const v1::TensorSpec& result : spec.results()) row += RowBytes(result);
  // In SAME_STEP mode every game may end at once, and then has two rows.
  if (spec.autoreset() == v1::SAME_STEP) row *= 2;

  const std::pair<int64_t, int64_t> counts_and_sizes[] = {
      {holdings.engines, (1 << 18) + (gl ? 16 << 20 : 0)},
      {holdings.games, block / kBlockGames + 300 + players * sizeof(TermTally)},
      {holdings.game_copies, sizeof(Game) + 200},
      {holdings.result_rows, row},
      {holdings.states, (12 << 10) + (players - 1) * 1500},
      {holdings.saved_games, 2 * MaxSavedGameBytes(config)},
      {holdings.records, 512 * players},
      {holdings.written_records, 2816 * players},
      {holdings.canvas_pixels, 40},
      {holdings.replayed_frames > 0, Playback::Bytes(static_cast<int>(holdings.replayed_frames))},
      {holdings.bytes, 1},
  };
  int64_t bytes = 0;
  for (const auto& [count, size] : counts_and_sizes) bytes += count * size;
  return bytes;
}

}  // namespace xworld
