// A replay's game at any frame. One game alone is no faster in the kernels, so the reference plays.

#ifndef XWORLD_REPLAY_PLAYBACK_H_
#define XWORLD_REPLAY_PLAYBACK_H_

#include <vector>

#include "env/rules/game.h"
#include "replay/reel.h"

namespace xworld {

class Playback {
 public:
  // The reel's parts must outlive this.
  explicit Playback(const Reel& reel) : reel_(reel), keys_{*reel.start}, game_(*reel.start) {}

  const Reel& reel() const { return reel_; }

  // The game on `frame`, which is brought within the replay's. A replay that diverges may end
  // sooner. The reference holds until the next call.
  const Game& Seek(int frame);

  // Whether the game gives the reel's hash of this number.
  bool Matches(int hash);

  // The most memory that one takes.
  static constexpr int64_t Bytes(int frames) {
    return 2 * sizeof(Game) * (frames / kKeyPeriod + 2);
  }

 private:
  static constexpr int kKeyPeriod = 20 * kFramesPerSecond;

  Reel reel_;
  std::vector<Game> keys_;  // The game every kKeyPeriod frames, as far as it has been played.
  Game game_;
};

}  // namespace xworld

#endif  // XWORLD_REPLAY_PLAYBACK_H_
