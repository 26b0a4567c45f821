// What a batch takes and gives.

#ifndef XWORLD_ENV_BATCH_SPEC_H_
#define XWORLD_ENV_BATCH_SPEC_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "absl/status/status.h"
#include "env/spec.pb.h"

namespace xworld {

// Every column: its name and its element's type. Those after `truncated` are the info. A spec
// with float16 has the state's halves in place of its floats. Only a race has `running` and
// `place`, and the last two are there only if they are asked for.
#define XW_COLUMNS(X)       \
  X(state, float)           \
  X(pixels, uint8_t)        \
  X(objects, float)         \
  X(mask, bool)             \
  X(reward, float)          \
  X(terminated, bool)       \
  X(truncated, bool)        \
  X(score, double)          \
  X(frame, int32_t)         \
  X(contacts, int32_t)      \
  X(ending, int32_t)        \
  X(tag, int32_t)           \
  X(episode_seed, uint64_t) \
  X(running, bool)          \
  X(place, int32_t)         \
  X(terms, float)           \
  X(cost, float)

// The spec of a batch with a resolved `config`.
v1::Spec MakeSpec(const v1::Config& config, int num_envs, v1::Autoreset autoreset,
                  bool all_players = false);

// Gives the version of obs::Size() and obs::Elements() that the state has.
int StateVersion(const v1::Config& config);

// Counts the players whose actions and results a game's row holds.
int PlayersShown(const v1::Spec& spec);

// Adds the terms and the cost.
void AddTermColumns(v1::Spec& spec);

// Gives a spec of MakeSpec() just the info that `keys` names.
absl::Status KeepInfo(std::span<const std::string> keys, v1::Spec& spec);

// The bytes of one game's part of a tensor.
size_t RowBytes(const v1::TensorSpec& tensor);

}  // namespace xworld

#endif  // XWORLD_ENV_BATCH_SPEC_H_
