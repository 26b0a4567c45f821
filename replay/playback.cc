#include "replay/playback.h"

#include <algorithm>
#include "base/vigil.h"

namespace xworld {

Playback::Playback(const Replay& replay, Kernels kernels)
    : replay_(replay), kernels_(kernels), keys_{replay.start()}, game_(replay.start()) {}

const Game& Playback::Seek(int frame) {
  const int first = replay_.first_frame();
  const int frame_skip = replay_.config().frame_skip();
  frame = std::clamp(frame, first, replay_.last_frame());
  const Game& key = keys_[std::min<size_t>((frame - first) / kKeyPeriod, keys_.size() - 1)];
  if (game_.frame > frame || game_.frame < key.frame) game_ = key;

  while (game_.frame < frame && !game_.Ended()) {
    const int played = game_.frame - first;
    const Turn turn = {&game_, replay_.Action(played / frame_skip)};
    kernels_.play({&turn, 1}, std::min({frame - game_.frame, frame_skip - played % frame_skip,
                                        kKeyPeriod - played % kKeyPeriod}));
    if (game_.frame - first == std::ssize(keys_) * kKeyPeriod) {
      keys_.push_back(game_);
      Vigil::Check();
    }
  }
  return game_;
}

}  // namespace xworld
