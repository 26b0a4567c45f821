#include "rpc/explain/last_chance.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "base/status.h"
#include "env/rules/endings.h"
#include "eval/run/plan.h"
#include "eval/run/starts.h"
#include "replay/playback.h"
#include "rpc/explain/rerun.h"

namespace xworld {
namespace {

constexpr int kSafeFrames = 5 * kFramesPerSecond;  // A rescue outlasts the splash by so many.
constexpr int kSearchedFrames = 30 * kFramesPerSecond;
constexpr int kLeadFrames = kFramesPerSecond;
constexpr int kStepsAtOnce = 8;

int SafeFrame(const Replay& replay, int player) {
  return std::min(replay.LastFrameOf(player) + kSafeFrames, replay.start().settings.max_frames);
}

bool Doomed(const Game& game, int player) {
  const Ending ending = game.players[player].ending;
  return (ending != Ending::kRunning && ending != Ending::kTimeLimit) || IsLost(game, player);
}

// Lets the planner drive all the games, and returns the slots of those that reach `safe_frame`.
absl::StatusOr<std::vector<int32_t>> Survivors(Rerun& rerun, int player, int safe_frame) {
  std::vector<int32_t> survivors;
  std::vector<int32_t> slots(kStepsAtOnce);
  std::iota(slots.begin(), slots.end(), 0);
  while (true) {
    std::erase_if(slots, [&](int32_t slot) {
      const Game game = rerun.engine().game(slot);
      if (Doomed(game, player)) return true;
      if (game.frame >= safe_frame) survivors.push_back(slot);
      return game.frame >= safe_frame;
    });
    if (slots.empty()) return survivors;
    XW_ASSIGN_OR_RETURN(const std::vector<Controls> chosen, rerun.Ask(slots));
    std::vector<AllControls> controls(slots.size());
    for (size_t row = 0; row < slots.size(); ++row) {
      controls[row] = rerun.WithOthers(rerun.engine().game(slots[row]), chosen[row]);
    }
    XW_RETURN_IF_ERROR(rerun.Step(slots, controls));
  }
}

}  // namespace

bool Crashes(const Replay& replay, int player) {
  return replay.EndingOf(player) != v1::RUNNING && replay.EndingOf(player) != v1::TIME_LIMIT;
}

absl::StatusOr<std::optional<int>> LastChance(const Replay& replay, int player, Host& host) {
  XW_RETURN_IF_ERROR(CheckRange("player", player, 0, replay.players() - 1));
  if (!Crashes(replay, player)) return std::nullopt;
  XW_ASSIGN_OR_RETURN(Rerun rerun,
                      Rerun::Create(replay, player, BuiltInAgent("planner"), kStepsAtOnce, host));
  const ReplayView recorded = replay.replay_view();
  const int latest = replay.LastStepToDriveFrom(player);
  const int earliest = std::max(latest - kSearchedFrames / recorded.frame_skip, 0);
  Playback playback(recorded);
  std::vector<Game> games(kStepsAtOnce);
  // The planner may save the car from one step and not from an earlier one, so each is tried.
  for (int last = latest; last >= earliest; last -= kStepsAtOnce) {
    const auto step_of = [&](int slot) {
      return std::max(last - (kStepsAtOnce - 1) + slot, earliest);
    };
    for (int slot = 0; slot < kStepsAtOnce; ++slot) {
      games[slot] = playback.Seek(recorded.FrameAfter(step_of(slot)));
    }
    rerun.Put(games);
    XW_ASSIGN_OR_RETURN(const std::vector<int32_t> survivors,
                        Survivors(rerun, player, SafeFrame(replay, player)));
    if (!survivors.empty()) return step_of(std::ranges::max(survivors));
  }
  return std::nullopt;
}

absl::StatusOr<std::string> Rescue(const Replay& replay, int player, int last_chance, Host& host) {
  return TakeOver(BuiltInAgent("planner"), replay, player, last_chance, host,
                  SafeFrame(replay, player));
}

absl::StatusOr<v1::GameState> ScenarioOfCrash(const Replay& replay, int last_chance) {
  const ReplayView recorded = replay.replay_view();
  v1::GameState state = ExportState(
      Playback(recorded).Seek(recorded.FrameAfter(last_chance) - kLeadFrames), replay.config());
  state.clear_episode_seed();
  state.mutable_config()->set_max_frames(SafeFrame(replay, 0));
  XW_RETURN_IF_ERROR(CheckStart(state, state.config()));
  *state.mutable_config() = WorldOf(state.config());
  return state;
}

}  // namespace xworld
