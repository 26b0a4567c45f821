// Between the engine's structs and the messages that users see.

#ifndef XWORLD_ENV_BATCH_STATE_H_
#define XWORLD_ENV_BATCH_STATE_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "configs/config.h"
#include "env/rules/game.h"
#include "env/state.pb.h"

namespace xworld {

// `config` has every key.
Settings SettingsOf(const Config& config, int32_t tag = 0);

// `batch` with the keys that `settings` holds.
Config ConfigOf(const Settings& settings, const Config& batch);

v1::Contact ExportContact(Obstacle obstacle, int32_t frame);
v1::GameState ExportState(const Game& game, const Config& batch);

// Of a state. The engine's own may lie beyond the limits for staging.
enum class Source : uint8_t { kUser, kEngine };

// Checks a state and makes a game of it. `settings` and `seed` stand in where it has none.
absl::StatusOr<Game> ImportState(const v1::GameState& state, const Config& batch,
                                 const Settings& settings, uint64_t seed,
                                 Source source = Source::kUser);

}  // namespace xworld

#endif  // XWORLD_ENV_BATCH_STATE_H_
