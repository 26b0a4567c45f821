#include "replay/playback.h"

#include <algorithm>

#include "base/vigil.h"
#include "env/rules/hash.h"
#include "env/rules/reference.h"

namespace xworld {

const Game& Playback::Seek(int frame) {
  const int first = reel_.first_frame();
  frame = std::clamp(frame, first, reel_.last_frame);
  const Game& key = keys_[std::min<size_t>((frame - first) / kKeyPeriod, keys_.size() - 1)];
  if (game_.frame > frame || game_.frame < key.frame) game_ = key;

  while (game_.frame < frame && !game_.Ended()) {
    reference::PlayFrame(game_, reel_.ActionsBefore(game_.frame + 1));
    if (game_.frame - first == std::ssize(keys_) * kKeyPeriod) {
      keys_.push_back(game_);
      Vigil::Check();
    }
  }
  return game_;
}

bool Playback::Matches(int hash) {
  return HashGame(Seek(reel_.FrameAfter(reel_.StepOfHash(hash)))) == reel_.hashes[hash];
}

}  // namespace xworld
