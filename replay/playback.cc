#include "replay/playback.h"

#include <algorithm>
#include "base/vigil.h"

namespace xworld {

Playback::Playback(const Replay& replay, Kernels kernels)
    : replay_(replay), kernels_(kernels), keys_{replay.start()}, block_(replay.players()) {
  block_.Put(0, replay.start());
}

const Game& Playback::Seek(int frame) {
  const int first = replay_.first_frame();
  const int frame_skip = replay_.config().frame_skip();
  frame = std::clamp(frame, first, replay_.last_frame());
  const Lane game = block_[0];
  const Game& key = keys_[std::min<size_t>((frame - first) / kKeyPeriod, keys_.size() - 1)];
  if (game.frame > frame || game.frame < key.frame) block_.Put(0, key);

  Orders orders = {.playing = 1};
  while (game.frame < frame && !game.Ended()) {
    const int played = game.frame - first;
    const int frames = std::min(
        {frame - game.frame, frame_skip - played % frame_skip, kKeyPeriod - played % kKeyPeriod});
    for (int p = 0; p < replay_.players(); ++p) {
      orders.controls[p][0] = replay_.Action(played / frame_skip, p);
    }
    kernels_.play(block_, orders, frames, block_);
    if (game.frame - first == std::ssize(keys_) * kKeyPeriod) {
      keys_.push_back(block_.Get(0));
      Vigil::Check();
    }
  }
  return game_ = block_.Get(0);
}

}  // namespace xworld
