// A replay's game at any frame.

#ifndef XWORLD_REPLAY_PLAYBACK_H_
#define XWORLD_REPLAY_PLAYBACK_H_

#include <vector>

#include "env/rules/game.h"
#include "env/simd/kernels.h"
#include "replay/format.h"

namespace xworld {

class Playback {
 public:
  // `replay` must outlive this.
  Playback(const Replay& replay, Kernels kernels);

  // The game on `frame`, which is brought within the replay's. A replay that diverges may end
  // sooner. The reference holds until the next call.
  const Game& Seek(int frame);

  // The most memory that one takes.
  static constexpr int64_t Bytes(int frames) {
    return sizeof(Block) + kMaxPlayers * sizeof(PlayerRow) +
           2 * sizeof(Game) * (frames / kKeyPeriod + 2);
  }

 private:
  static constexpr int kKeyPeriod = 20 * kFramesPerSecond;

  const Replay& replay_;
  Kernels kernels_;
  std::vector<Game> keys_;  // The game every kKeyPeriod frames, as far as it has been played.
  Block block_;             // Its first lane holds the game,
  Game game_;               // and this is a copy.
};

}  // namespace xworld

#endif  // XWORLD_REPLAY_PLAYBACK_H_
