// The one way in which a server counts memory. Work says what it holds, and this says what that
// takes.

#ifndef XWORLD_RPC_HOST_MEMORY_H_
#define XWORLD_RPC_HOST_MEMORY_H_

#include <cstdint>

#include "env/spec.pb.h"

namespace xworld {

// Each is a count. All but the last four are sized for the games of one spec.
struct Holdings {
  int64_t engines = 0;      // This counts an engine's fixed parts, and its camera.
  int64_t games = 0;        // These lie in an engine's blocks.
  int64_t game_copies = 0;  // These are out of their blocks.
  int64_t result_rows = 0;
  int64_t states = 0;       // These are GameState messages.
  int64_t saved_games = 0;  // These are a checkpoint's, as messages and in its file.
  int64_t records = 0;
  int64_t written_records = 0;  // These are in a report's JSON and CSV, without the agent's name.
  int64_t canvas_pixels = 0;
  int64_t replayed_frames = 0;
  int64_t bytes = 0;
};

// It is an upper estimate.
int64_t BytesOf(const Holdings& holdings, const v1::Spec& spec = v1::Spec::default_instance());

}  // namespace xworld

#endif  // XWORLD_RPC_HOST_MEMORY_H_
