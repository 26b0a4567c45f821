// The replay file (docs/formats.md).

#ifndef XWORLD_REPLAY_FORMAT_H_
#define XWORLD_REPLAY_FORMAT_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/envelope.h"
#include "configs/config.h"
#include "env/batch/state.h"
#include "env/batch/terms.h"
#include "env/rules/game.h"
#include "replay/replay.pb.h"
#include "replay/replay_view.h"

namespace xworld {

inline constexpr FileFormat kReplayFormat = {"replay", "replay", 0};
inline constexpr std::string_view kReplayExtension = ".xwr";
inline constexpr size_t kMaxReplayMebibytes = 64;  // The longest episode takes half of that.

// What an EpisodeRecord holds, without allocating.
struct Outcome {
  static Outcome Of(const Game& game);
  // It has totals if there are `tallies`, one for each player.
  v1::EpisodeRecord ToRecord(std::span<const TermTally> tallies = {}) const;

  uint64_t seed;
  int32_t frame;
  Physics physics;
  Terms cost;
  int players;
  std::array<Standing, kMaxPlayers> standings;
};

// Whether every player has an ending.
bool IsFinished(const v1::EpisodeRecord& record);

v1::EpisodeRecord WithoutTotals(v1::EpisodeRecord record);

// Takes the totals out of either record if the other has none, since a file need not have them.
void KeepCommonParts(v1::EpisodeRecord& one, v1::EpisodeRecord& other);

// Compares what KeepCommonParts() leaves of two records.
bool SameOutcome(v1::EpisodeRecord one, v1::EpisodeRecord other);

// Appends an action as Batch::Step takes it.
void AppendStepAction(Controls controls, bool continuous, std::string& actions);

// A replay whose parts agree with each other. Whether it plays as recorded is for Verify() to say.
class Replay {
 public:
  // Refuses a truncated, corrupt, foreign or newer file, with the cause.
  static absl::StatusOr<Replay> Parse(std::string_view file);
  static absl::StatusOr<Replay> Read(const std::string& path);

  const v1::Replay& message() const { return message_; }
  const Config& config() const { return message_.config(); }
  const Game& start() const { return start_; }
  int players() const { return start_.PlayerCount(); }
  int first_frame() const { return start_.frame; }
  int last_frame() const { return message_.outcome().last_frame(); }

  // A player's episode ends on this frame, unless its ending is RUNNING.
  int LastFrameOf(int player) const;
  v1::Ending EndingOf(int player) const;

  // After this many steps at most, the player can still act.
  int LastStepToDriveFrom(int player) const;

  // The view holds while this replay stays where it is.
  ReplayView replay_view() const;

  // All the actions, one after another, as a Batch::Step of all players takes them.
  std::string StepActions() const;

 private:
  bool continuous() const { return config().action() == Config::CONTINUOUS; }
  absl::Status MakeStart();
  absl::Status CheckActions() const;
  absl::Status CheckCounts() const;

  Game start_;
  v1::Replay message_;
};

}  // namespace xworld

#endif  // XWORLD_REPLAY_FORMAT_H_
