// One game's whole state: a plain struct of fixed size, laid out for SIMD lanes across its bodies.

#ifndef XWORLD_ENV_RULES_GAME_H_
#define XWORLD_ENV_RULES_GAME_H_

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "env/rules/constants.h"
#include "env/rules/road.h"

namespace xworld {

// The numbers of these enums are those of the protos.
enum class Weather : uint8_t { kCycle, kClear, kRain };
enum class Ending : uint8_t { kRunning, kTimeLimit, kRival, kMeteor, kEdge, kHole };
enum class Obstacle : uint8_t { kNone, kRival, kMeteor };

// The part of the config that belongs to one episode.
struct Settings {
  int32_t max_frames;
  int32_t rivals;
  int32_t meteor_interval;
  int32_t min_meteor_interval;
  float shake;
  int32_t tag;
  Weather weather;
  bool extra;
  double reward_progress;
  double reward_contact;
  double reward_fall;
};

struct Vec3 {
  float x;
  float y;
  float z;
};

constexpr Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }

// The horizontal speed.
inline float Speed(Vec3 velocity) {
  return std::sqrt(velocity.x * velocity.x + velocity.z * velocity.z);
}

template <int kCount>
struct Vec3Array {
  Vec3 Get(int i) const { return {x[i], y[i], z[i]}; }
  void Set(int i, Vec3 v) {
    x[i] = v.x;
    y[i] = v.y;
    z[i] = v.z;
  }

  alignas(32) float x[kCount];
  alignas(32) float y[kCount];
  alignas(32) float z[kCount];
};

inline constexpr int kPlayer = 0;

// Entries past a game's count of cars are scratch: SIMD code moves them, and nothing depends on
// them.
struct Cars {
  Vec3Array<kMaxCars> position;
  Vec3Array<kMaxCars> velocity;
  float heading[kMaxCars];
  float yaw_rate[kMaxCars];
  float wobble[kMaxCars];
  float lane[kMaxCars];
  float cruise[kMaxCars];
  int32_t grounded[kMaxCars];  // 0 or 1
};

// Oldest first.
struct Meteors {
  // Unused entries are parked so high and so far ahead that SIMD code can move and test them like
  // the others, and never finds them doing anything.
  void Park(int i) { position.y[i] = position.z[i] = 1e18f; }

  Vec3Array<kMaxMeteors> position;
  Vec3Array<kMaxMeteors> velocity;
};

// Where and when something fell into the sea. Only pictures for people use this. It is no part of
// the game's state, so snapshots and hashes leave it out.
struct Splash {
  int32_t frame;  // 0 if unused.
  int32_t origin_slab;
  float x;
  float z;
};
inline constexpr int kRecentSplashes = 4;

inline constexpr int kCacheLine = 64;  // bytes

struct alignas(kCacheLine) Game {
  int CarCount() const { return settings.rivals + 1; }
  float PlayerZ() const { return cars.position.z[kPlayer]; }
  double OriginZ() const { return static_cast<double>(origin_slab) * kSlabLength; }
  bool Ended() const { return ending != Ending::kRunning; }
  bool Truncated() const { return ending == Ending::kTimeLimit; }
  bool Terminated() const { return ending > Ending::kTimeLimit; }

  bool Raining() const {
    const bool wet_stretch = static_cast<uint64_t>(WholeScore()) / kScorePerWeather % 2 == 1;
    return settings.weather == Weather::kCycle ? wet_stretch : settings.weather == Weather::kRain;
  }

  // The wait that a spawn would set now; 0 with no meteors.
  int32_t MeteorInterval() const {
    const int64_t ramp = settings.meteor_interval - WholeScore() / kScorePerIntervalStep;
    const int32_t floor = std::min(settings.min_meteor_interval, settings.meteor_interval);
    return static_cast<int32_t>(std::max<int64_t>(ramp, floor));
  }

  int64_t WholeScore() const { return static_cast<int64_t>(score); }

  Settings settings;
  uint64_t seed;
  uint64_t wobble_key;  // WobbleKey(seed)
  double score;
  int32_t frame;
  // Every z is relative to the start of this slab, which follows the player: far from the origin
  // a float could not hold a push of 0.01.
  int32_t origin_slab;
  int32_t window_start;  // origin_slab + WindowStart(PlayerZ()), as of the player's last move
  int32_t boost_cooldown;
  int32_t meteor_count;
  int32_t meteors_spawned;
  int32_t next_spawn_frame;  // 0 with no meteors
  int32_t contacts;          // the player's
  int32_t last_contact_frame;
  Obstacle last_contact;
  bool sank_beside_road;
  Ending ending;
  uint8_t splash_count;

  Cars cars;
  Road road;
  Meteors meteors;
  Splash splashes[kRecentSplashes];
  // Makes the count of cache lines odd, so that a tile's games do not compete for the same sets.
  char padding[kCacheLine];
};
static_assert(sizeof(Game) / kCacheLine % 2 == 1);

// Where the bodies were when the frame began.
struct FrameStart {
  Vec3Array<kMaxCars> cars;
  Vec3Array<kMaxMeteors> meteors;
};

}  // namespace xworld

#endif  // XWORLD_ENV_RULES_GAME_H_
