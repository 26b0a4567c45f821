// Counter-based randomness: every draw is a pure function of a seed, a purpose and a counter.

#ifndef XWORLD_ENV_RULES_RANDOM_H_
#define XWORLD_ENV_RULES_RANDOM_H_

#include <cstdint>

namespace xworld {

// The numbers are part of the rules version.
enum class Purpose : uint8_t {
  kMeteor = 1,
  kRival = 2,
  kWobble = 3,
  kNextSeed = 4,
  kEvaluationSeed = 5,
  kRedrawnSeed = 6,
  kDriver = 7,
  kExploration = 8,
  kPhysics = 9,
  kGrid = 10,
  kField = 11,
};

inline constexpr uint64_t kGoldenGamma = 0x9E3779B97F4A7C15;

// The finaliser of SplitMix64.
constexpr uint64_t Mix(uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

constexpr uint64_t RandomBits(uint64_t seed, Purpose purpose, uint64_t counter) {
  const uint64_t stream = Mix(Mix(seed) + static_cast<uint64_t>(purpose) * kGoldenGamma);
  return Mix(stream + counter * kGoldenGamma);
}

inline constexpr float kUnitPerDraw = 0x1p-24f;  // 24 random bits make a float in [0, 1).

constexpr float Uniform(uint64_t seed, Purpose purpose, uint64_t counter, float low, float high) {
  const auto draw = static_cast<int32_t>(RandomBits(seed, purpose, counter) >> 40);
  return low + (high - low) * (static_cast<float>(draw) * kUnitPerDraw);
}

// Every car draws a wobble on every frame, so that draw is a keyed 32-bit hash, which fits SIMD
// lanes. The multipliers are MurmurHash3's.
inline constexpr uint32_t kWobbleStride = 0x9E3779B9;
inline constexpr uint32_t kWobbleMultiplier1 = 0x85EBCA6B;
inline constexpr uint32_t kWobbleMultiplier2 = 0xC2B2AE35;

constexpr uint64_t WobbleKey(uint64_t seed) { return RandomBits(seed, Purpose::kWobble, 0); }

// Uniform in [-0.5, 0.5).
constexpr float Wobble(uint64_t key, uint32_t counter) {
  uint32_t bits = counter * kWobbleStride + static_cast<uint32_t>(key);
  bits = (bits ^ (bits >> 16)) * kWobbleMultiplier1;
  bits = (bits ^ (bits >> 13) ^ static_cast<uint32_t>(key >> 32)) * kWobbleMultiplier2;
  return static_cast<float>(static_cast<int32_t>(bits) >> 8) * kUnitPerDraw;
}

// Evaluation's seeds have this bit, and no seed that the engine chooses has, so training never
// meets an evaluation episode by itself.
inline constexpr uint64_t kEvaluationBit = uint64_t{1} << 63;

constexpr uint64_t EvaluationSeed(uint64_t seed, uint64_t episode) {
  return RandomBits(seed, Purpose::kEvaluationSeed, episode) | kEvaluationBit;
}

// The seed that follows `seed` in a slot.
constexpr uint64_t NextSeed(uint64_t seed) {
  return RandomBits(seed, Purpose::kNextSeed, 0) & ~kEvaluationBit;
}

}  // namespace xworld

#endif  // XWORLD_ENV_RULES_RANDOM_H_
