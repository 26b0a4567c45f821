// The trajectories that tie rules version 0 and the observation's versions to their behaviour.

#ifndef XWORLD_TESTS_BITS_GOLDEN_H_
#define XWORLD_TESTS_BITS_GOLDEN_H_

#include <array>
#include <cstdint>
#include <span>

#include "env/batch/batch.h"

namespace xworld {

// Once released these versions never change, and so neither does this.
inline constexpr uint64_t kGoldenHash = 0x9B087BF4E6C40B98;
// This hashes the same play with other physics.
inline constexpr uint64_t kPhysicsHash = 0x80DC146CEE1B1C4D;

// These hash races of 2, 3 and 8 players.
inline constexpr std::array<uint64_t, 3> kRaceHashes = {0xC779428E43987D34, 0x4F9A64B57ADC09D7,
                                                        0xF2FB3332C483615C};

// These hash observation version 1: the first play, that with other physics, and races of 8.
inline constexpr std::array<uint64_t, 3> kVersion1Hashes = {0x7597053CF32D7361, 0x1554419FE007048A,
                                                            0x65339F1B7B37F945};

inline constexpr std::array kGoldenPresets = {"normal", "extra", "normal",
                                              "rain",   "storm", "practice"};
inline constexpr std::array kPhysicsPresets = {"varied", "ice",  "varied", "heavy", "narrow",
                                               "varied", "gale", "lag",    "turbo"};

// Steers for the middle at full throttle, with a random action now and then. `seat` counts
// the players of `seen`.
int32_t GoldenAction(const Timestep& seen, int seat);

// Plays the golden games in `batch`, which has the default config but for its players, and
// NEXT_STEP mode, from `first_slot` on. Hashes their observations, rewards, flags, info and states.
uint64_t PlayGoldenGames(Batch& batch, int first_slot = 0,
                         std::span<const char* const> presets = kGoldenPresets);

}  // namespace xworld

#endif  // XWORLD_TESTS_BITS_GOLDEN_H_
