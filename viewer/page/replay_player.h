// What the page does with one replay: checks it, shows any frame of it, and lets a person drive on.

#ifndef XWORLD_VIEWER_PAGE_REPLAY_PLAYER_H_
#define XWORLD_VIEWER_PAGE_REPLAY_PLAYER_H_

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "render/scene.h"
#include "replay/timeline.h"
#include "viewer/page/packed_replay.h"

namespace xworld::page {

class ReplayPlayer {
 public:
  explicit ReplayPlayer(PackedReplay packed);
  ReplayPlayer(const ReplayPlayer&) = delete;
  ReplayPlayer& operator=(const ReplayPlayer&) = delete;

  const std::string& file() const { return packed_.file; }

  // Plays on to the next recorded hash. Returns false once there is a verdict.
  bool Check();

  // Returns JSON that describes the replay, and what the check has found so far.
  std::string Describe() const;

  // In a drive, these are of its latest frame.
  const Game& GameAt(int frame) { return driven_ ? *driven_ : playback_.Seek(frame); }
  render::Scene SceneAt(int frame, int player);

  // A drive goes on from `frame` of the replay, which it keeps up to there. False if the player has
  // ended by then.
  bool TakeOver(int frame, int player);

  // Starts a drive in a new game of a preset.
  void Start(uint64_t seed);

  // Plays one frame, on which `scripted` drives any other players. False once the driver has ended.
  bool Drive(Controls controls);

  // Returns the drive so far, which must have a frame.
  PackedReplay Keep() const;

 private:
  enum class Verdict : uint8_t { kChecking, kVerified, kDiverges, kOtherOutcome };

  PackedReplay packed_;
  Playback playback_;
  Verdict verdict_ = Verdict::kChecking;
  int matched_ = 0;  // This many hashes have matched.
  int checked_;      // This is the frame of the last hash that matched.
  std::deque<Event> events_;
  Game reached_;  // The check has come this far.

  std::optional<Game> driven_;
  int driver_ = 0;
  std::vector<Controls> pressed_;  // There is one for each frame of the drive and each player.
};

}  // namespace xworld::page

#endif  // XWORLD_VIEWER_PAGE_REPLAY_PLAYER_H_
