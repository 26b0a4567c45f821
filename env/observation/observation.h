// The layouts of the state observation (docs/environment.md). Both versions start with the car and
// the slabs.

#ifndef XWORLD_ENV_OBSERVATION_OBSERVATION_H_
#define XWORLD_ENV_OBSERVATION_OBSERVATION_H_

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "env/rules/arithmetic.h"
#include "env/rules/game.h"

namespace xworld::obs {

inline constexpr int kVersions = 2;

// Values that have no natural bound are clipped to +-this.
inline constexpr float kClip = 8;

// An observed value is the true one divided by `unit`.
struct Feature {
  std::string_view name;
  float unit = 1;
  float low = -kClip;
  float high = kClip;
  bool odd = false;  // It changes sign when the world is mirrored left to right.

  constexpr float Encode(float value) const { return Limit(value * (1 / unit), kClip); }
};

// First the player's car and the weather.
enum Own : uint8_t {
  kX,
  kY,
  kSlabProgress,
  kVx,
  kVy,
  kVz,
  kHeadingSin,
  kHeadingCos,
  kYawRate,
  kWobble,
  kGrounded,
  kBoostCooldown,
  kRain,
  kWeatherDistance,
  kMeteorInterval,
  kExtra,
  kOwnCount,
};

inline constexpr std::array<Feature, kOwnCount> kOwn = {{
    {.name = "x", .unit = 16, .odd = true},
    {"y", 4},
    {"slab_progress", kSlabLength, 0, 1},
    {.name = "vx", .unit = 0.5f, .odd = true},
    {"vy", 0.25f},
    {"vz", 4},
    {.name = "heading_sin", .low = -1, .high = 1, .odd = true},
    {"heading_cos", 1, -1, 1},
    {.name = "yaw_rate", .unit = 1.0f / 32, .odd = true},
    {.name = "wobble", .unit = 0.5f, .low = -1, .high = 1, .odd = true},
    {"grounded", 1, 0, 1},
    {"boost_cooldown", kBoostPeriod, 0, 1},
    {"rain", 1, 0, 1},
    {"weather_distance", kScorePerWeather, 0, 1},
    {"meteor_interval", 16, 0},
    {"extra", 1, 0, 1},
}};

// Then the condition of the slab under the player and the next ones: from 0 to kWorn as a whole
// slab takes damage, from kShaking to kShaking + kWorn while it shakes, and kGone once it falls.
inline constexpr int kSlabs = 16;
inline constexpr int kSlabsStart = kOwnCount;
inline constexpr float kWorn = 0.25f;
inline constexpr float kShaking = 0.5f;
inline constexpr float kGone = 1;
inline constexpr float kConditionPerShakeFrame = kWorn / kShakeFrames;

// Then how urgently the bodies below threaten each of a row of lanes, which run from the car's left
// to its right and move with it. A small network learns to dodge several times faster with these.
inline constexpr int kThreatLanes = 16;
inline constexpr int kThreatsStart = kSlabsStart + kSlabs;
inline constexpr float kLaneWidth = 1.5f;  // fm
inline constexpr float kMaxThreat = 2;

// A body's threat is its imminence, times the fm by which it will be too low to pass under, up to
// kMaxThreat, times the share of the lane that it will block.
inline constexpr float kThreatHeadroom = 1.5f;  // fm

// Version 0 ends with the nearest meteors ahead and the nearest rivals, feature by feature; zero
// where absent.
inline constexpr int kMeteors = 5;
inline constexpr int kRivals = 3;
inline constexpr int kBodies = kMeteors + kRivals;
inline constexpr int kBodiesStart = kThreatsStart + kThreatLanes;

enum Body : uint8_t {
  kBodyX,  // Position and speed along the road, relative to the player.
  kBodyY,
  kBodyZ,
  kBodyVz,
  kImminence,  // kImminenceFrames / (kImminenceFrames + frames until the player draws level)
  kPassX,      // Its x relative to the player at that moment, if neither changes course.
  kPassY,      // Its height above the road then, after at most one bounce.
  kBodyFeatureCount,
};

inline constexpr std::array<Feature, kBodyFeatureCount> kBody = {{
    {.name = "x", .unit = 8, .odd = true},
    {"y", 16},
    {"z", 128},
    {"vz", 4},
    {"imminence", 1, 0, 1},
    {.name = "pass_x", .unit = 8, .odd = true},
    {"pass_y", 4},
}};

constexpr int BodyIndex(Body feature, int body) { return kBodiesStart + feature * kBodies + body; }

// The size of version 0, which is the largest.
inline constexpr int kSize = kBodiesStart + kBodyFeatureCount * kBodies;

inline constexpr float kImminenceFrames = 16;
inline constexpr float kMaxPassFrames = 240;
inline constexpr float kLevel = 4;  // fm in z, within which another player counts as level now

// A meteor is shown from the horizon until it is this far behind, in fm, unless it has sunk below
// the cars or is beside the road and not drifting toward it.
inline constexpr float kMeteorBehind = 4;
inline constexpr float kMeteorLowest = -3;
inline float MeteorWidest(const Physics& physics) { return physics.RoadHalfWidth() + kMeteorReach; }

// Bodies are ordered by a key: their distance along the road in sixteenths of a fm, above six bits
// of their index.
inline constexpr float kKeySteps = 16;
inline constexpr int kKeyIndexBits = 6;
inline constexpr int32_t kKeyIndexMask = (1 << kKeyIndexBits) - 1;

// Version 1 has no values of single bodies. After the slabs it has three rows of lanes, made from
// all. A body marks `threat` if it draws level within kFarFrames, and `near` or `far` as well.
inline constexpr float kNearFrames = 24;
inline constexpr float kFarFrames = 100;

struct LaneRow {
  // Gives the x of a lane's middle, relative to the row's.
  constexpr float Offset(int lane) const {
    return (static_cast<float>(lane) - (kThreatLanes - 1) / 2.0f) * spacing;
  }
  // Gives that x in units of kLaneWidth, which is how wide the lanes of every row are.
  constexpr float Middle(int lane) const { return Offset(lane) / kLaneWidth; }

  std::string_view name;
  int start;      // This is its first lane's index among all the lanes.
  float spacing;  // fm from one lane's middle to the next
  float gain;     // A body's weight is gain / (delay + frames until it is level), at most 1.
  float delay;
};

inline constexpr LaneRow kThreat = {"threat", 0, kLaneWidth, kImminenceFrames, kImminenceFrames};
// This row lies about where the car will be on its present course, and the others about where it
// is.
inline constexpr LaneRow kNear = {"near", kThreatLanes, 1, 24, 24};
inline constexpr LaneRow kFar = {"far", 2 * kThreatLanes, 2, 40, 16};
inline constexpr std::array kLaneRows = {kThreat, kNear, kFar};
inline constexpr int kAllLanes = kLaneRows.size() * kThreatLanes;

// A body blocks some of each lane whose middle is within this many lane widths.
constexpr float Span(float reach) { return reach / kLaneWidth + 0.5f; }

// The objects observation has a state of only the car and the slabs. This stands for its version.
inline constexpr int kWithoutBodies = -1;

constexpr int Size(int version) {
  return version == 0 ? kSize : kThreatsStart + (version == kWithoutBodies ? 0 : kAllLanes);
}

// Each of its objects is another car or a meteor, relative to the car. The nearest is first, and of
// two that are as near, the car or the older meteor.
inline constexpr auto kObject = std::to_array<Feature>({
    {"is_meteor", 1, 0, 1},
    {"is_player", 1, 0, 1},
    {"x", 16},
    {"y", 16},
    {"z", 128},
    {"vx", 0.5f},
    {"vy", 1},
    {"vz", 4},
});
inline constexpr int kObjectSize = kObject.size();
inline constexpr int kMostObjects = kMaxCars - 1 + kMaxMeteors;

// What a player sees once its car has been removed: only that it is in the sea.
inline constexpr std::array<float, kSize> kOut = [] {
  std::array<float, kSize> values = {};
  values[kY] = kOwn[kY].Encode(kSeaLevel);
  return values;
}();

struct Element {
  std::string name;
  float unit;
  float low;
  float high;
  // When the world is mirrored left to right, this value is the one that was at the index `twin`,
  // with the other sign if it is `odd`.
  int twin;
  bool odd;
};

// Every value of the observation, in order.
std::vector<Element> Elements(int version);

}  // namespace xworld::obs

#endif  // XWORLD_ENV_OBSERVATION_OBSERVATION_H_
