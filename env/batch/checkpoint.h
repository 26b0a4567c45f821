// A whole batch as one file (docs/formats.md).

#ifndef XWORLD_ENV_BATCH_CHECKPOINT_H_
#define XWORLD_ENV_BATCH_CHECKPOINT_H_

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/envelope.h"
#include "env/batch/engine.h"

namespace xworld {

inline constexpr FileFormat kCheckpointFormat = {"checkpoint", "batch", 0};

// No game takes more in a file.
inline int64_t MaxSavedGameBytes(const Config& config) { return 3600 + 400 * Players(config); }

// Saves `games` as if the batch had no others. Refuses to make a file of more than `max_bytes`.
absl::StatusOr<std::string> SaveCheckpoint(Engine& engine, Games games, size_t max_bytes);

// Refuses a damaged file, and one of a batch that plays otherwise than `engine`. What the two
// observe may differ.
absl::Status LoadCheckpoint(std::string_view file, Engine& engine);

}  // namespace xworld

#endif  // XWORLD_ENV_BATCH_CHECKPOINT_H_
