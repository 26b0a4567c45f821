// Finds when a crash could last have been avoided (docs/crashes.md).

#ifndef XWORLD_RPC_EXPLAIN_LAST_CHANCE_H_
#define XWORLD_RPC_EXPLAIN_LAST_CHANCE_H_

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "replay/format.h"
#include "rpc/host/host.h"

namespace xworld {

bool Crashes(const Replay& replay, int player);

// Returns the last step from which the planner saves the player's car. There is none if the player
// does not crash, or if no step in the 30 seconds before will do. The replay must verify.
absl::StatusOr<std::optional<int>> LastChance(const Replay& replay, int player, Host& host);

// Returns the file of the replay in which the planner saves the car, as far as it had to keep it.
absl::StatusOr<std::string> Rescue(const Replay& replay, int player, int last_chance, Host& host);

// Returns a scenario that starts a second before the last chance, and lasts as long as the rescue.
absl::StatusOr<v1::GameState> ScenarioOfCrash(const Replay& replay, int last_chance);

}  // namespace xworld

#endif  // XWORLD_RPC_EXPLAIN_LAST_CHANCE_H_
