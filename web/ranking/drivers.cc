#include "web/ranking/drivers.h"

#include <string>

#include "base/differences.h"
#include "base/status.h"
#include "eval/run/plan.h"
#include "replay/verify.h"

namespace xworld::web {
namespace {

constexpr size_t kMaxDriveMebibytes = 1;  // The longest under a preset takes a fifth of that.

// How often the driver acts is its own affair.
Config WorldOf(const Settings& settings) {
  Config world = xworld::WorldOf(ConfigOf({settings}, DefaultConfig()));
  world.mutable_physics();  // Its keys then differ one by one.
  return world;
}

absl::StatusOr<std::string_view> PresetOf(const Game& start) {
  const Config played = WorldOf(start.settings);
  std::string nearest;
  size_t fewest = SIZE_MAX;
  for (const std::string_view preset : AllPresets()) {
    const Config rules = WorldOf(RecipeOf(*Resolve(*Preset(preset))).For(start.seed));
    const size_t differences = Differences(played, rules).size();
    if (differences == 0) return preset;
    if (differences >= fewest) continue;
    fewest = differences;
    nearest = Differences(played, "the replay", rules, preset);
  }
  return Invalid("its config is no preset's:\n", nearest);
}

}  // namespace

absl::StatusOr<ranking::Entry> JudgeDrive(std::string_view file) {
  if (file.size() > kMaxDriveMebibytes << 20) {
    return absl::OutOfRangeError(
        absl::StrCat("the replay is over the ranking's ", kMaxDriveMebibytes, " MiB limit"));
  }
  XW_ASSIGN_OR_RETURN(const Replay replay, Replay::Parse(file));
  if (replay.message().has_state()) {
    return Invalid("it has a staged start; a ranked replay starts from a seed");
  }
  if (replay.players() > 1) return Invalid("it is a race; a ranked replay has one player");
  // This comes first, since a preset bounds how long the playing takes.
  XW_ASSIGN_OR_RETURN(const std::string_view preset, PresetOf(replay.start()));
  const v1::Verdict verdict = Verify(replay);
  if (!verdict.verified()) return Invalid("the replay does not verify: ", verdict.problem());
  ranking::Entry entry;
  entry.set_board(absl::StrCat(kDriversBoards, preset));
  entry.set_score(verdict.outcome().score());
  entry.set_ending(verdict.outcome().ending());
  entry.set_last_frame(replay.last_frame());
  entry.set_episode_seed(replay.start().seed);
  return entry;
}

}  // namespace xworld::web
