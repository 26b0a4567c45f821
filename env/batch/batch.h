// Games that step in lockstep, in this process or behind a server.

#ifndef XWORLD_ENV_BATCH_BATCH_H_
#define XWORLD_ENV_BATCH_BATCH_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "env/batch/timestep.h"
#include "env/spec.pb.h"
#include "env/state.pb.h"

namespace xworld {

// Distinct slots of a batch, or all of them in order. Arguments and results have one row for each.
using Games = std::optional<std::span<const int32_t>>;
inline constexpr Games kAllGames = std::nullopt;

// A state takes at most 7 KB, so this many stay under a message's limit of 2 GiB.
inline constexpr int kMaxStatesPerCall = 1 << 18;

// A call that is refused changes nothing. One thread at a time may call a batch.
class Batch {
 public:
  virtual ~Batch() = default;

  virtual const v1::Spec& spec() const = 0;

  // Starts new episodes, from `seeds` or, if that is empty, from each slot's next seed.
  virtual absl::Status Reset(Games games, std::span<const uint64_t> seeds, Timestep& results) = 0;

  // Plays one step of `games`; the others cost nothing. In SAME_STEP mode `finals`, if given, gets
  // the last results of the episodes that ended, in the order of their rows.
  virtual absl::Status Step(Games games, std::string_view actions, Timestep& results,
                            Timestep* finals) = 0;

  // The games as they are now, with a reward of 0.
  virtual absl::Status Observe(Games games, Timestep& results) = 0;

  virtual absl::StatusOr<std::vector<v1::GameState>> GetState(Games games) = 0;
  // Each slot keeps its own weights of reward and cost.
  virtual absl::Status SetState(Games games, std::span<const v1::GameState* const> states) = 0;

  // Copies game `source` into `games`. With `redraw`, each copy gets randomness of its own.
  virtual absl::Status Fork(int32_t source, Games games, bool redraw) = 0;

  // Changes the keys that `changes` sets, and the tag if given, from each game's next episode.
  virtual absl::Status Configure(Games games, const v1::Config& changes,
                                 std::optional<int32_t> tag) = 0;
};

}  // namespace xworld

#endif  // XWORLD_ENV_BATCH_BATCH_H_
