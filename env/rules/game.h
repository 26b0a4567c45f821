// One game's whole state. A Game is a plain struct of fixed size. The kernels keep games side by
// side, and see one of those through the same names; see env/simd/block.h.

#ifndef XWORLD_ENV_RULES_GAME_H_
#define XWORLD_ENV_RULES_GAME_H_

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "env/rules/constants.h"
#include "env/rules/controls.h"
#include "env/rules/physics.h"
#include "env/rules/road.h"
#include "env/rules/terms.h"

namespace xworld {

// The numbers of these enums are those of the protos.
enum class Weather : uint8_t { kCycle, kClear, kRain };
enum class Ending : uint8_t {
  kRunning,
  kTimeLimit,
  kRival,
  kMeteor,
  kEdge,
  kHole,
  kPlayer,
  kLeftBehind
};

enum class Obstacle : uint8_t { kNone, kRival, kMeteor, kPlayer };

// Where a car was when it last sank below the road.
enum class Sank : uint8_t { kThroughRoad, kBesideRoad, kBehindRoad };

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
  double reward_place;
  Physics physics;
  int32_t players = 1;   // Their cars come first, and then the rivals'.
  Terms reward_counted;  // These are 0 before kFirstCounted.
  Terms cost;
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

// This is the index of a solo game's player.
inline constexpr int kPlayer = 0;

// A bit for each car.
using CarSet = uint32_t;

// Calls body(index) for each bit, from the lowest.
[[gnu::always_inline]] inline void ForEach(uint32_t set, const auto& body) {
  for (; set != 0; set &= set - 1) body(std::countr_zero(set));
}

// Nothing depends on the entries of cars that are not present.
template <typename Floats, typename Ints>
struct CarsOf {
  // An absent car is parked far from all others, so that it raises no suspicion of a contact.
  void Park(int i) {
    position.Set(i, {1000 * static_cast<float>(i + 1), 0, 0});
    velocity.Set(i, {});
    heading[i] = yaw_rate[i] = 0;
    grounded[i] = 0;
  }

  Vec3s<Floats> position;
  Vec3s<Floats> velocity;
  Floats heading;
  Floats yaw_rate;
  Floats wobble;
  Floats lane;
  Floats cruise;
  Ints grounded;  // 0 or 1
};

// The oldest meteor comes first.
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

// What only rare events change about a player.
struct Record {
  int32_t last_contact_frame;
  int32_t last_frame;  // 0 while it runs, as is its place.
  Obstacle last_contact;
  Sank sank;
  uint8_t place;
  uint8_t grid_slot;
};

// `Field<T>` is a T, or a reference to one.
template <template <typename> typename Field, typename ItsControls>
struct PlayerOf {
  bool Running() const { return ending == Ending::kRunning; }

  Field<double> score;
  Field<int32_t> contacts;
  Field<Ending> ending;
  Field<Record> record;
  // Nothing depends on these two once its car is removed.
  Field<int32_t> boost_cooldown;
  ItsControls pending;
};

using Player = PlayerOf<std::type_identity_t, PendingControls>;

template <template <typename> typename Field, typename ItsPlayers, typename ItsCars,
          typename ItsMeteors>
struct GameOf {
  int PlayerCount() const { return settings.players; }
  int CarCount() const { return settings.players + settings.rivals; }
  CarSet Present() const { return ((1U << CarCount()) - 1) & ~removed; }
  CarSet PresentPlayers() const { return ((1U << PlayerCount()) - 1) & ~removed; }
  CarSet Rivals() const { return (1U << CarCount()) - (1U << PlayerCount()); }
  bool IsPresent(int car) const { return (Present() >> car & 1) != 0; }
  const Physics& physics() const { return settings.physics; }
  double OriginZ() const { return static_cast<double>(origin_slab) * kSlabLength; }

  // Players whose cars are present either all run, or have all ended on the last frame.
  bool Ended() const { return !players[std::countr_zero(PresentPlayers())].Running(); }

  // The present player that is furthest ahead, or the first of those.
  int Leader() const {
    int leader = std::countr_zero(PresentPlayers());
    ForEach(PresentPlayers(), [&](int p) {
      if (cars.position.z[p] > cars.position.z[leader]) leader = p;
    });
    return leader;
  }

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

  // Gives the greatest score of any player, rounded down.
  int64_t WholeScore() const {
    double best = players[0].score;
    for (int p = 1; p < PlayerCount(); ++p) best = std::max(best, players[p].score);
    return static_cast<int64_t>(best);
  }

  Field<Settings> settings;
  Field<uint64_t> seed;
  Field<int32_t> frame;
  // Every z is relative to the start of this slab, which follows the leader: far from the origin
  // a float could not hold a push of 0.01.
  Field<int32_t> origin_slab;
  Field<int32_t> window_start;  // origin_slab + WindowStart(), as of the leader's last move
  Field<int32_t> meteor_count;  // In the kernels it counts the parked ones between them too.
  Field<int32_t> meteors_spawned;
  Field<int32_t> next_spawn_frame;  // 0 with no meteors
  Field<CarSet> removed;            // The players that went out while others drove on.
  Field<Splashes> splashes;
  Field<Road> road;
  ItsCars cars;
  ItsMeteors meteors;
  ItsPlayers players;  // Nothing depends on the entries past their count.
};

using Game = GameOf<std::type_identity_t, std::array<Player, kMaxPlayers>, Cars, Meteors>;

// What each player does on a frame.
using AllControls = std::array<Controls, kMaxPlayers>;

}  // namespace xworld

#endif  // XWORLD_ENV_RULES_GAME_H_
