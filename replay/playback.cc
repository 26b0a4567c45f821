#include "replay/playback.h"

#include <algorithm>

#include "base/cancel_scope.h"
#include "env/rules/hash.h"
#include "env/rules/reference.h"

namespace xworld {

const Game& Playback::Seek(int frame) {
  const int first = replay_view_.first_frame();
  frame = std::clamp(frame, first, replay_view_.last_frame);
  const Game& keyframe =
      keyframes_[std::min<size_t>((frame - first) / kKeyframePeriod, keyframes_.size() - 1)];
  if (game_.frame > frame || game_.frame < keyframe.frame) game_ = keyframe;

  while (game_.frame < frame && !game_.Ended()) {
    reference::PlayFrame(game_, replay_view_.ActionsBefore(game_.frame + 1));
    if (game_.frame - first == std::ssize(keyframes_) * kKeyframePeriod) {
      keyframes_.push_back(game_);
      CancelScope::Check();
    }
  }
  return game_;
}

bool Playback::Matches(int hash) {
  return HashGame(Seek(replay_view_.FrameAfter(replay_view_.StepOfHash(hash)))) ==
         replay_view_.hashes[hash];
}

}  // namespace xworld
