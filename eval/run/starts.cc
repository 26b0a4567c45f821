#include "eval/run/starts.h"

#include "base/cancel_scope.h"
#include "base/status.h"
#include "env/batch/state.h"

namespace xworld {

absl::Status CheckStart(const v1::GameState& state, const Config& batch) {
  // The shortest delay that a seed could draw has the least room for pending controls.
  XW_ASSIGN_OR_RETURN(const Config config, Resolve(state.config(), batch));
  const Recipe shortest = {RecipeOf(config).lowest};
  v1::GameState fixed = state;
  *fixed.mutable_config() = ConfigOf(shortest, config);
  XW_ASSIGN_OR_RETURN(const Game game, ImportState(fixed, batch, shortest, 0));
  return game.Ended() ? Invalid("ending must be running, since an episode starts here")
                      : absl::OkStatus();
}

absl::Status CheckStarts(const v1::Starts& starts, size_t seeds, const Config& batch) {
  if (starts.states().empty() && starts.of_seeds().empty()) return absl::OkStatus();
  XW_RETURN_IF_ERROR(CheckRange("the number of starts", starts.states_size(), 1, kMaxScenarios));
  if (std::cmp_not_equal(starts.of_seeds_size(), seeds)) {
    return Invalid("there are starts of ", starts.of_seeds_size(), " seeds for ", seeds, " seeds");
  }
  for (const int32_t index : starts.of_seeds()) {
    XW_RETURN_IF_ERROR(CheckRange("a seed's start", index, 0, starts.states_size() - 1));
  }
  for (const v1::GameState& state : starts.states()) {
    CancelScope::Check();
    XW_RETURN_IF_ERROR(Within("a start", CheckStart(state, batch)));
  }
  return absl::OkStatus();
}

absl::Status StartFrom(Engine& engine, Engine::Slots slots,
                       std::span<const v1::GameState* const> states,
                       std::span<const uint64_t> seeds) {
  v1::GameState seeded;
  for (size_t row = 0; row < slots.size(); ++row) {
    if (row == 0 || states[row] != states[row - 1]) seeded = *states[row];
    seeded.set_episode_seed(seeds[row]);
    XW_RETURN_IF_ERROR(engine.SetState(slots.subspan(row, 1), std::array{&std::as_const(seeded)}));
  }
  return absl::OkStatus();
}

}  // namespace xworld
