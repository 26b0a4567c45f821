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
Recipe RecipeOf(const Config& config, int32_t tag = 0);

// `batch` with the keys that `recipe` holds.
Config ConfigOf(const Recipe& recipe, const Config& batch);

v1::Contact ExportContact(Obstacle obstacle, int32_t frame);
v1::GameState ExportState(const Game& game, const Config& batch);

// Of a state. The engine's own may lie beyond the limits for staging.
enum class Source : uint8_t { kUser, kEngine };

// Checks a state and makes a game of it. `recipe` and `seed` stand in where it has none.
absl::StatusOr<Game> ImportState(const v1::GameState& state, const Config& batch,
                                 const Recipe& recipe, uint64_t seed,
                                 Source source = Source::kUser);

}  // namespace xworld

#endif  // XWORLD_ENV_BATCH_STATE_H_
