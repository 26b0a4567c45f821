#include "configs/config.h"

#include <array>
#include <string>
#include <string_view>
#include <utility>

#include "absl/log/check.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "base/status.h"
#include "configs/physics.h"
#include "configs/weights.h"
#include "google/protobuf/text_format.h"

namespace xworld {
namespace {

constexpr std::string_view kDefaultWorld =
    "extra: false weather: CYCLE rivals: 7 meteor_interval: 16 min_meteor_interval: 8 shake: 1";
constexpr std::string_view kOtherDefaults =
    "rules_version: 0 observation_version: 0 frame_skip: 4 max_frames: 18000 action: DISCRETE "
    "observation: STATE observation_dtype: FLOAT32 players: 1 "
    "reward { progress: 0.01 contact: 0 fall: 0 place: 0 } "
    "camera { width: 64 height: 64 view: CHASE channels: RGB renderer: CPU }";

struct NamedPreset {
  std::string_view name;
  std::string_view changes;
};

constexpr std::array<NamedPreset, 12> kPresets = {{
    {"normal", ""},
    {"extra", "extra: true"},
    {"rain", "weather: RAIN"},
    {"storm", "extra: true weather: RAIN meteor_interval: 6"},
    {"practice", "rivals: 0 meteor_interval: 0"},
    {"varied",
     "physics { gravity: [0.5, 1.5] power: [0.75, 1.25] grip: [0.5, 1.5] road_width: [0.75, 1.25] "
     "wind: [-0.01, 0.01] action_delay: [0, 1] }"},
    {"ice", "physics { grip: 0.1 }"},
    {"heavy", "physics { gravity: 3 }"},
    {"narrow", "physics { road_width: 0.625 }"},
    {"gale", "physics { wind: 0.04 }"},
    {"lag", "physics { action_delay: 4 }"},
    {"turbo", "physics { power: 2 }"},
}};

Config DefaultWorldWith(std::string_view changes) {
  Config config;
  CHECK(google::protobuf::TextFormat::MergeFromString(kDefaultWorld, &config));
  CHECK(google::protobuf::TextFormat::MergeFromString(changes, &config));
  return config;
}

bool IsWhole(const Config& c) {
  return c.has_rules_version() && c.has_extra() && c.has_weather() && c.has_rivals() &&
         c.has_meteor_interval() && c.has_min_meteor_interval() && c.has_shake();
}

absl::Status CheckVersion(std::string_view name, int version, int latest) {
  if (version >= 0 && version <= latest) return absl::OkStatus();
  return Invalid(name, " ", version, " is unknown; this release has version 0",
                 latest > 0 ? absl::StrCat(" to ", latest) : "");
}

absl::Status CheckEnum(std::string_view name, int value, bool known) {
  return known ? absl::OkStatus() : Invalid(name, " has the unknown value ", value);
}

absl::Status Validate(const Config::Camera& c) {
  using Camera = Config::Camera;
  XW_RETURN_IF_ERROR(CheckRange("camera.width", c.width(), kMinPictureSide, kMaxCameraSide));
  XW_RETURN_IF_ERROR(CheckRange("camera.height", c.height(), kMinPictureSide, kMaxCameraSide));
  XW_RETURN_IF_ERROR(CheckEnum("camera.view", c.view(), Camera::View_IsValid(c.view())));
  std::array<bool, Camera::Channel_ARRAYSIZE> seen = {};
  for (const int channel : c.channels()) {
    XW_RETURN_IF_ERROR(CheckEnum("camera.channels", channel, Camera::Channel_IsValid(channel)));
    if (seen[channel]) {
      return Invalid("camera.channels has ", Camera::Channel_Name(channel), " twice");
    }
    seen[channel] = true;
  }
  return CheckEnum("camera.renderer", c.renderer(), Camera::Renderer_IsValid(c.renderer()));
}

absl::Status Validate(const Config& c) {
  XW_RETURN_IF_ERROR(Validate(c.camera()));
  if (c.has_physics()) XW_RETURN_IF_ERROR(CheckPhysics(c.physics()));
  XW_RETURN_IF_ERROR(CheckVersion("rules_version", c.rules_version(), 0));
  XW_RETURN_IF_ERROR(CheckVersion("observation_version", c.observation_version(), 1));
  XW_RETURN_IF_ERROR(CheckRange("frame_skip", c.frame_skip(), 1, kMaxFrameSkip));
  XW_RETURN_IF_ERROR(CheckRange("max_frames", c.max_frames(), 1, kMaxFramesLimit));
  XW_RETURN_IF_ERROR(CheckRange("rivals", c.rivals(), 0, kMaxRivals));
  XW_RETURN_IF_ERROR(CheckRange("players", Players(c), 1, kMaxRivals + 1));
  if (Players(c) > 1) {
    XW_RETURN_IF_ERROR(CheckRange("max_frames, in a race,", c.max_frames(), 1, kMaxRaceFrames));
  }
  XW_RETURN_IF_ERROR(CheckRange("meteor_interval", c.meteor_interval(), 0, kMeteorIntervalLimit));
  XW_RETURN_IF_ERROR(CheckRange("min_meteor_interval", c.min_meteor_interval(),
                                c.meteor_interval() == 0 ? 0 : 1, kMeteorIntervalLimit));
  XW_RETURN_IF_ERROR(CheckRange("shake", c.shake(), 0, 100));
  XW_RETURN_IF_ERROR(CheckEnum("weather", c.weather(), Config::Weather_IsValid(c.weather())));
  XW_RETURN_IF_ERROR(CheckEnum("action", c.action(), Config::Action_IsValid(c.action())));
  XW_RETURN_IF_ERROR(
      CheckEnum("observation", c.observation(), Config::Observation_IsValid(c.observation())));
  XW_RETURN_IF_ERROR(CheckEnum("observation_dtype", c.observation_dtype(),
                               Config::Dtype_IsValid(c.observation_dtype())));
  XW_RETURN_IF_ERROR(CheckRange("max_objects", MaxObjects(c), 1, kMaxObjects));
  XW_RETURN_IF_ERROR(CheckWeights("reward.", c.reward()));
  return CheckWeights("cost.", c.cost());
}

}  // namespace

const Config& DefaultConfig() {
  static const Config& config = *new Config(DefaultWorldWith(kOtherDefaults));
  return config;
}

absl::StatusOr<Config> Preset(std::string_view name) {
  for (const NamedPreset& preset : kPresets) {
    if (!absl::EqualsIgnoreCase(name, preset.name)) continue;
    Config config;
    *config.mutable_physics() = DefaultPhysics();
    Merge(DefaultWorldWith(preset.changes), config);
    return config;
  }
  return Invalid("unknown preset '", name.substr(0, 200), "'; the presets are ", PresetNames());
}

std::vector<std::string_view> AllPresets() {
  std::vector<std::string_view> names;
  names.reserve(kPresets.size());
  for (const NamedPreset& preset : kPresets) names.push_back(preset.name);
  return names;
}

std::string PresetNames() { return absl::StrJoin(AllPresets(), ", "); }

void Merge(const Config& changes, Config& config) {
  if (!changes.camera().channels().empty()) config.mutable_camera()->clear_channels();
  if (IsWhole(changes) && changes.has_reward()) {
    config.clear_cost();
    if (config.has_reward()) SetFloatWeights({}, *config.mutable_reward());
  }
  if (!changes.has_physics() && !config.has_physics() && !IsWhole(changes)) {
    return config.MergeFrom(changes);
  }
  Config::Physics physics = IsWhole(changes) ? DefaultPhysics() : config.physics();
  MergePhysics(changes.physics(), physics);
  config.MergeFrom(changes);
  *config.mutable_physics() = std::move(physics);
}

absl::StatusOr<Config> Resolve(const Config& changes, const Config& base) {
  Config config = base;
  Merge(changes, config);
  XW_RETURN_IF_ERROR(Within("config", Validate(config)));
  ShortenPhysics(config);
  SetWeights(FloatWeights(config.reward()), FloatWeights(config.cost()), config);
  return config;
}

absl::Status CheckKeepsBatchKeys(const Config& changes, const Config& batch) {
  if (changes.has_players() && changes.players() != Players(batch)) {
    return Invalid("config: players is fixed at ", Players(batch),
                   " for this batch and cannot become ", changes.players());
  }
  for (const char* key : {"rules_version", "observation_version", "frame_skip", "action",
                          "observation", "observation_dtype"}) {
    const google::protobuf::FieldDescriptor* field = Config::descriptor()->FindFieldByName(key);
    if (!Config::GetReflection()->HasField(changes, field)) continue;
    std::string wanted;
    std::string fixed;
    google::protobuf::TextFormat::PrintFieldValueToString(changes, field, -1, &wanted);
    google::protobuf::TextFormat::PrintFieldValueToString(batch, field, -1, &fixed);
    if (wanted != fixed) {
      return Invalid("config: ", key, " is fixed at ", fixed, " for this batch and cannot become ",
                     wanted);
    }
  }
  if (changes.has_max_objects() && changes.max_objects() != MaxObjects(batch)) {
    return Invalid("config: max_objects is fixed at ", MaxObjects(batch), " for this batch");
  }
  Config changed = batch;
  Merge(changes, changed);
  if (changed.camera().SerializeAsString() != batch.camera().SerializeAsString()) {
    return Invalid("config: the camera is fixed for this batch");
  }
  return absl::OkStatus();
}

}  // namespace xworld
