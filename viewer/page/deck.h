// What the page does with one replay: checks it, shows any frame of it, and lets a person drive on.

#ifndef XWORLD_VIEWER_PAGE_DECK_H_
#define XWORLD_VIEWER_PAGE_DECK_H_

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "render/scene.h"
#include "replay/timeline.h"
#include "viewer/page/cassette.h"

namespace xworld::page {

class Deck {
 public:
  explicit Deck(Cassette cassette);
  Deck(const Deck&) = delete;
  Deck& operator=(const Deck&) = delete;

  const std::string& file() const { return cassette_.file; }

  // Plays on to the next recorded hash. False once there is a verdict.
  bool Check();

  // As JSON: the replay, and what the check has found so far.
  std::string Describe() const;

  // In a drive, of its latest frame.
  render::Scene SceneAt(int frame, int player);

  // A drive goes on from `frame` of the replay, which it keeps up to there. False if the player has
  // ended by then.
  bool TakeOver(int frame, int player);

  // Or it starts a new game of a preset.
  void Start(uint64_t seed);

  // Plays one frame, on which `scripted` drives any other players. False once the driver has ended.
  bool Drive(Controls controls);

  // The drive so far, which must have a frame.
  Cassette Keep() const;

 private:
  enum class Verdict : uint8_t { kChecking, kVerified, kDiverges, kOtherOutcome };

  Cassette cassette_;
  Playback playback_;
  Verdict verdict_ = Verdict::kChecking;
  int matched_ = 0;  // Hashes.
  int checked_;      // The frame of the last of those.
  std::deque<Event> events_;
  Game reached_;  // By the check.

  std::optional<Game> driven_;
  int driver_ = 0;
  std::vector<Controls> pressed_;  // For each frame of the drive, and each player.
};

}  // namespace xworld::page

#endif  // XWORLD_VIEWER_PAGE_DECK_H_
