// What the engine needs of whoever drives all players but the first.

#ifndef XWORLD_ENV_BATCH_OPPONENTS_H_
#define XWORLD_ENV_BATCH_OPPONENTS_H_

#include <cstdint>
#include <span>
#include <string_view>

#include "absl/status/statusor.h"

namespace xworld {

class Opponents {
 public:
  virtual ~Opponents() = default;

  // The slot has a new race. Calls for different slots may come from several threads at once.
  virtual void Started(int32_t slot) = 0;

  // Before a step: a valid action for every player of each slot, of which the first's is ignored.
  // They hold until the next call. It may observe the engine's games.
  virtual absl::StatusOr<std::string_view> Drive(std::span<const int32_t> slots) = 0;
};

}  // namespace xworld

#endif  // XWORLD_ENV_BATCH_OPPONENTS_H_
