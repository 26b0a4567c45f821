// A replay's game at any frame. One game alone is no faster in the kernels, so the reference plays.

#ifndef XWORLD_REPLAY_PLAYBACK_H_
#define XWORLD_REPLAY_PLAYBACK_H_

#include <vector>

#include "env/rules/game.h"
#include "replay/replay_view.h"

namespace xworld {

class Playback {
 public:
  // What the view points to must outlive this.
  explicit Playback(const ReplayView& replay_view)
      : replay_view_(replay_view), keyframes_{*replay_view.start}, game_(*replay_view.start) {}

  const ReplayView& replay_view() const { return replay_view_; }

  // The game on `frame`, which is brought within the replay's. A replay that diverges may end
  // sooner. The reference holds until the next call.
  const Game& Seek(int frame);

  // Whether the game gives the replay's hash of this number.
  bool Matches(int hash);

  // The most memory that one takes.
  static constexpr int64_t Bytes(int frames) {
    return 2 * sizeof(Game) * (frames / kKeyframePeriod + 2);
  }

 private:
  static constexpr int kKeyframePeriod = 20 * kFramesPerSecond;

  ReplayView replay_view_;
  // These hold the game every kKeyframePeriod frames, as far as it has been played.
  std::vector<Game> keyframes_;
  Game game_;
};

}  // namespace xworld

#endif  // XWORLD_REPLAY_PLAYBACK_H_
