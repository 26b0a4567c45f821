// A whole batch as one file (docs/formats.md).

#ifndef XWORLD_ENV_BATCH_CHECKPOINT_H_
#define XWORLD_ENV_BATCH_CHECKPOINT_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/envelope.h"
#include "env/batch/engine.h"

namespace xworld {

inline constexpr FileFormat kCheckpointFormat = {"checkpoint", "batch", 0};

// No game takes more in a file, apart from its agents.
inline int64_t MaxSavedGameBytes(const Config& config) { return 3800 + 490 * Players(config); }

// These are the messages that env/checkpoint.proto has for the agents, which no engine reads.
struct SavedAgents {
  std::vector<std::string_view> opponents;
  std::vector<std::string> slots;  // There is one for each game, or none at all.
};

// Saves `games` as if the batch had no others. Refuses to make a file of more than `max_bytes`.
absl::StatusOr<std::string> SaveCheckpoint(Engine& engine, Games games, size_t max_bytes,
                                           SavedAgents agents = {});

// Refuses a damaged file, and one of a batch that plays otherwise than `engine`. What the two
// observe may differ. Before any game changes, `accept` can refuse the file for its agents.
absl::Status LoadCheckpoint(
    std::string_view file, Engine& engine,
    absl::FunctionRef<absl::Status(const SavedAgents&)> accept = [](const SavedAgents&) {
      return absl::OkStatus();
    });

}  // namespace xworld

#endif  // XWORLD_ENV_BATCH_CHECKPOINT_H_
