// Starts episodes from given states, each with a future of its own.

#ifndef XWORLD_EVAL_RUN_STARTS_H_
#define XWORLD_EVAL_RUN_STARTS_H_

#include <cstdint>
#include <span>

#include "absl/status/status.h"
#include "env/batch/engine.h"
#include "replay/replay.pb.h"

namespace xworld {

inline constexpr int kMaxScenarios = 10'000;

// Refuses a state from which some seed could start no episode in a batch with this whole config.
absl::Status CheckStart(const v1::GameState& state, const Config& batch);

// Calls CheckStart() on each state, and refuses starts that are not for so many seeds. They may be
// empty.
absl::Status CheckStarts(const v1::Starts& starts, size_t seeds, const Config& batch);

// Gives each slot a new game, from its state and with its seed. Observe() shows them.
absl::Status StartFrom(Engine& engine, Engine::Slots slots,
                       std::span<const v1::GameState* const> states,
                       std::span<const uint64_t> seeds);

}  // namespace xworld

#endif  // XWORLD_EVAL_RUN_STARTS_H_
