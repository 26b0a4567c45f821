// All that it takes to play a replay. This, playback.h and timeline.h need no library, so that they
// also run in a browser.

#ifndef XWORLD_REPLAY_REPLAY_VIEW_H_
#define XWORLD_REPLAY_REPLAY_VIEW_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "env/rules/controls.h"
#include "env/rules/game.h"

namespace xworld {

// Steps between hashes: about five seconds.
constexpr int HashPeriod(int frame_skip) { return std::max(5 * kFramesPerSecond / frame_skip, 1); }

constexpr int BytesPerAction(bool continuous) { return continuous ? 3 : 1; }

// Only the first BytesPerAction() count.
constexpr std::array<char, 3> EncodeAction(Controls controls, bool continuous) {
  if (continuous) {
    return {static_cast<char>(controls.steer), static_cast<char>(controls.pedal),
            static_cast<char>(int{controls.jump} + 2 * int{controls.boost})};
  }
  const auto sign = [](int8_t value) { return int{value > 0} - int{value < 0}; };
  return {static_cast<char>(
      DiscreteAction(sign(controls.steer), sign(controls.pedal), controls.jump, controls.boost))};
}

// It only points to its parts.
struct ReplayView {
  int players() const { return start->PlayerCount(); }
  int first_frame() const { return start->frame; }
  int steps() const {
    return static_cast<int>(actions.size() / BytesPerAction(continuous) / players());
  }

  // The frame that `step` steps lead to.
  int FrameAfter(int step) const { return std::min(first_frame() + step * frame_skip, last_frame); }

  // The steps that come before a hash.
  int StepOfHash(int index) const { return std::min(index * hash_period, steps()); }

  Controls Action(int step, int player) const {
    const char* bytes =
        &actions[(size_t{1} * step * players() + player) * BytesPerAction(continuous)];
    if (!continuous) return DiscreteControls(bytes[0]);
    return {static_cast<int8_t>(bytes[0]), static_cast<int8_t>(bytes[1]), (bytes[2] & 1) != 0,
            (bytes[2] & 2) != 0};
  }

  // The actions that led to `frame`. None led to the first.
  AllControls ActionsBefore(int frame) const {
    AllControls all;
    for (int p = 0; p < players() && frame > first_frame(); ++p) {
      all[p] = Action((frame - 1 - first_frame()) / frame_skip, p);
    }
    return all;
  }

  const Game* start;
  int frame_skip;
  bool continuous;
  int last_frame;
  int hash_period;
  std::string_view actions;
  std::span<const uint64_t> hashes;
};

}  // namespace xworld

#endif  // XWORLD_REPLAY_REPLAY_VIEW_H_
