// Hashes of values, never of memory layout, so that they hold across builds and releases.

#ifndef XWORLD_ENV_RULES_HASH_H_
#define XWORLD_ENV_RULES_HASH_H_

#include <bit>
#include <cstdint>
#include <type_traits>

#include "env/rules/game.h"
#include "env/rules/random.h"

namespace xworld {

class Hasher {
 public:
  template <typename... Values>
  void Add(Values... values) {
    ((hash_ = Mix(hash_ + kGoldenGamma + Bits(values))), ...);
  }

  uint64_t hash() const { return hash_; }

 private:
  template <typename Value>
  static uint64_t Bits(Value value) {
    if constexpr (std::is_same_v<Value, float>) {
      return std::bit_cast<uint32_t>(value);
    } else if constexpr (std::is_same_v<Value, double>) {
      return std::bit_cast<uint64_t>(value);
    } else {
      return static_cast<uint64_t>(value);
    }
  }

  uint64_t hash_ = 0;
};

// Covers every field of the game's GameState, but for the keys that belong to the batch.
uint64_t HashGame(const Game& game);

}  // namespace xworld

#endif  // XWORLD_ENV_RULES_HASH_H_
