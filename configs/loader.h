// Reads a config as people write it: a preset's name, JSON or textproto.

#ifndef XWORLD_CONFIGS_LOADER_H_
#define XWORLD_CONFIGS_LOADER_H_

#include <cstddef>
#include <string>

#include "absl/status/statusor.h"
#include "configs/config.h"

namespace xworld {

inline constexpr size_t kMaxConfigBytes = 1 << 20;

// Reads KEY=VALUE into any message of numbers, words and such messages. A list adds to what is
// there.
absl::Status ReadSetting(std::string_view setting, google::protobuf::Message& message);

// Gives the keys that `text` sets. Ranges are left to Resolve().
absl::StatusOr<Config> ParseConfig(const v1::ConfigText& text);

// Merges the keys that at most 16 texts set, in order, and then those of `config`.
absl::StatusOr<Config> MergeConfigs(const google::protobuf::RepeatedPtrField<v1::ConfigText>& texts,
                                    const Config& config);

// Applies `setting`, such as "physics.grip=0.5", to `config`.
absl::Status ApplySetting(const std::string& setting, Config& config);

// Gives the keys that a preset sets, or a .json, .textproto, .txtpb or .pbtxt file.
absl::StatusOr<Config> ReadConfig(const std::string& preset_or_path);

// Reads as ReadConfig() does, and gives the other keys their defaults.
absl::StatusOr<Config> LoadConfig(const std::string& preset_or_path);

}  // namespace xworld

#endif  // XWORLD_CONFIGS_LOADER_H_
