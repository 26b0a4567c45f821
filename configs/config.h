// Defaults, presets and limits of the config.

#ifndef XWORLD_CONFIGS_CONFIG_H_
#define XWORLD_CONFIGS_CONFIG_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "configs/config.pb.h"

namespace xworld {

using v1::Config;

inline constexpr int kMaxFrameSkip = 1000;
inline constexpr int kMaxRivals = 7;
inline constexpr int kMaxFramesLimit = 10'000'000;
inline constexpr int kMaxRaceFrames = 1'000'000;  // A replay holds every player's actions.
inline constexpr int kMaxObjects = 55;
inline constexpr int kMeteorIntervalLimit = 10'000;

inline constexpr int kMinPictureSide = 16;
inline constexpr int kMaxCameraSide = 512;
inline constexpr int kMaxPictureSide = 4096;  // This limits pictures for people.

// Gives every key at its default. The physics is left out, since it lists only what differs.
const Config& DefaultConfig();

// The keys of the named preset, in any letter case. Every preset sets all the keys that describe
// the world and no others, so one preset wholly replaces another in a live batch.
absl::StatusOr<Config> Preset(std::string_view name);

std::vector<std::string_view> AllPresets();

// Joins the presets' names, for help texts and errors.
std::string PresetNames();

// Sets the keys that `changes` sets.
void Merge(const Config& changes, Config& config);

// Applies `changes` to `base`, which has every key. Refuses values out of range.
absl::StatusOr<Config> Resolve(const Config& changes, const Config& base = DefaultConfig());

// A stored config may lack the key `players`.
inline int Players(const Config& config) { return config.has_players() ? config.players() : 1; }

inline int MaxObjects(const Config& config) {
  return config.has_max_objects() ? config.max_objects() : kMaxObjects;
}

inline bool HasPixels(Config::Observation observation) {
  return observation == Config::PIXELS || observation == Config::BOTH;
}

// Adapts `config` to an agent or a tool that reads `observation`, and takes the state as floats.
inline Config ReadAs(Config config, Config::Observation observation = Config::STATE) {
  config.set_observation(observation);
  config.set_observation_dtype(Config::FLOAT32);
  return config;
}

// Refuses `changes` that set a key which is fixed for a batch to another value than `batch` has.
absl::Status CheckKeepsBatchKeys(const Config& changes, const Config& batch);

}  // namespace xworld

#endif  // XWORLD_CONFIGS_CONFIG_H_
