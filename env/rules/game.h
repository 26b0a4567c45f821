// One game's whole state. A Game is a plain struct of fixed size. The kernels keep games side by
// side, and see one of those through the same names; see env/simd/block.h.

#ifndef XWORLD_ENV_RULES_GAME_H_
#define XWORLD_ENV_RULES_GAME_H_

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "env/rules/constants.h"
#include "env/rules/controls.h"
#include "env/rules/physics.h"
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
  Physics physics;
};

// The part of the config that belongs to a slot, from which each of its episodes gets its settings.
struct Recipe {
  Settings For(uint64_t seed) const {
    Settings drawn = lowest;
    drawn.physics = DrawPhysics(lowest.physics, highest, seed);
    return drawn;
  }

  Settings lowest;
  Physics highest = lowest.physics;
};

// The controls that have yet to take hold. Each frame has the entry of its number, modulo the
// delay.
using PendingControls = std::array<Controls, kMaxActionDelay>;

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

template <typename Floats>
struct Vec3s {
  Vec3 Get(int i) const { return {x[i], y[i], z[i]}; }
  void Set(int i, Vec3 v) {
    x[i] = v.x;
    y[i] = v.y;
    z[i] = v.z;
  }

  Floats x;
  Floats y;
  Floats z;
};

inline constexpr int kPlayer = 0;

// Nothing depends on the entries past a game's count of cars.
template <typename Floats, typename Ints>
struct CarsOf {
  Vec3s<Floats> position;
  Vec3s<Floats> velocity;
  Floats heading;
  Floats yaw_rate;
  Floats wobble;
  Floats lane;
  Floats cruise;
  Ints grounded;  // 0 or 1
};

// Oldest first.
template <typename Floats>
struct MeteorsOf {
  // An entry without a meteor is parked so high and so far ahead that it can be moved and tested
  // like the others, and is never found doing anything.
  static constexpr float kParked = 1e18f;
  void Park(int i) { position.y[i] = position.z[i] = kParked; }
  bool Parked(int i) const { return position.y[i] == kParked; }

  Vec3s<Floats> position;
  Vec3s<Floats> velocity;
};

using Cars = CarsOf<float[kMaxCars], int32_t[kMaxCars]>;
using Meteors = MeteorsOf<float[kMaxMeteors]>;

// Where and when something fell into the sea. Only pictures for people use this. It is no part of
// the game's state, so snapshots and hashes leave it out.
struct Splash {
  int32_t frame;  // 0 if unused.
  int32_t origin_slab;
  float x;
  float z;
};
inline constexpr int kRecentSplashes = 4;

struct Splashes {
  Splash recent[kRecentSplashes];
  uint8_t count;
};

inline constexpr int kCacheLine = 64;  // bytes

// `Field<T>` is a T, or a reference to one.
template <template <typename> typename Field, typename ItsControls, typename ItsCars,
          typename ItsMeteors>
struct GameOf {
  int CarCount() const { return settings.rivals + 1; }
  const Physics& physics() const { return settings.physics; }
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

  Field<Settings> settings;
  Field<uint64_t> seed;
  Field<double> score;
  Field<int32_t> frame;
  // Every z is relative to the start of this slab, which follows the player: far from the origin
  // a float could not hold a push of 0.01.
  Field<int32_t> origin_slab;
  Field<int32_t>
      window_start;  // origin_slab + WindowStart(PlayerZ()), as of the player's last move
  Field<int32_t> boost_cooldown;
  Field<int32_t> meteor_count;  // In the kernels it counts the parked ones between them too.
  Field<int32_t> meteors_spawned;
  Field<int32_t> next_spawn_frame;  // 0 with no meteors
  Field<int32_t> contacts;          // the player's
  Field<int32_t> last_contact_frame;
  Field<Obstacle> last_contact;
  Field<bool> sank_beside_road;
  Field<Ending> ending;
  ItsControls pending;
  Field<Splashes> splashes;
  Field<Road> road;
  ItsCars cars;
  ItsMeteors meteors;
};

using Game = GameOf<std::type_identity_t, PendingControls, Cars, Meteors>;

}  // namespace xworld

#endif  // XWORLD_ENV_RULES_GAME_H_
