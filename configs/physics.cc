#include "configs/physics.h"

#include <string_view>

#include "base/status.h"

namespace xworld {
namespace {

using Keys = v1::Config::Physics;

// Calls visit(name, default, lowest, highest, lists...) for each key, with its list in each of
// `all`.
void ForKeys(const auto& visit, auto&... all) {
  visit("gravity", 1.0f, 0.25f, 3.0f, *all.mutable_gravity()...);
  visit("power", 1.0f, 0.5f, 2.0f, *all.mutable_power()...);
  visit("grip", 1.0f, 0.05f, 2.0f, *all.mutable_grip()...);
  visit("road_width", 1.0f, 0.5f, 2.0f, *all.mutable_road_width()...);
  visit("wind", 0.0f, -0.05f, 0.05f, *all.mutable_wind()...);
  visit("action_delay", 0, 0, kLongestDelay, *all.mutable_action_delay()...);
}

}  // namespace

const Keys& DefaultPhysics() {
  static const Keys& physics = *[] {
    auto* keys = new Keys;
    ForKeys([](auto, auto usual, auto, auto, auto& list) { list.Add(usual); }, *keys);
    return keys;
  }();
  return physics;
}

void MergePhysics(const Keys& changes, Keys& physics) {
  Keys given = changes;
  const auto replace = [](auto, auto, auto, auto, auto& list, auto& changed) {
    if (!changed.empty()) list.Swap(&changed);
  };
  ForKeys(replace, physics, given);
}

absl::Status CheckPhysics(const Keys& physics) {
  Keys given = physics;
  absl::Status status;
  const auto check = [&status](std::string_view key, auto, auto lowest, auto highest, auto& list) {
    const std::string name = absl::StrCat("physics.", key);
    if (list.size() > 2) {
      return status.Update(
          Invalid(name, " must be a number or [low, high], but has ", list.size(), " values"));
    }
    for (const auto value : list) status.Update(CheckRange(name, value, lowest, highest));
    if (list.size() == 2 && list[0] > list[1]) {
      status.Update(Invalid(name, " must be [low, high], but is [", list[0], ", ", list[1], "]"));
    }
  };
  ForKeys(check, given);
  return status;
}

void ShortenPhysics(v1::Config& config) {
  if (!config.has_physics()) return;
  const auto shorten = [](auto, auto usual, auto, auto, auto& list) {
    if (list.size() == 2 && list[0] == list[1]) list.RemoveLast();
    if (list.size() == 1 && list[0] == usual) list.Clear();
  };
  ForKeys(shorten, *config.mutable_physics());
  if (config.physics().ByteSizeLong() == 0) config.clear_physics();
}

}  // namespace xworld
