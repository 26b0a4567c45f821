#include "env/observation/reference.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <span>

#include "env/observation/observation.h"

namespace xworld::reference {
namespace {

// Writes the values of the player's car and the weather in the game's units, all but the heading's.
void ListOwn(const Game& game, int player, float* out) {
  const Cars& cars = game.cars;
  out[obs::kX] = cars.position.x[player] / game.physics().road_width;
  out[obs::kY] = cars.position.y[player];
  const float slab_start = static_cast<float>(SlabAt(cars.position.z[player])) * kSlabLength;
  out[obs::kSlabProgress] = std::max(cars.position.z[player] - slab_start, 0.0f);
  out[obs::kVx] = cars.velocity.x[player];
  out[obs::kVy] = cars.velocity.y[player];
  out[obs::kVz] = cars.velocity.z[player];
  out[obs::kYawRate] = cars.yaw_rate[player];
  out[obs::kWobble] = cars.wobble[player];
  out[obs::kGrounded] = static_cast<float>(cars.grounded[player]);
  out[obs::kBoostCooldown] = static_cast<float>(game.players[player].boost_cooldown);
  out[obs::kRain] = static_cast<float>(game.Raining());
  const int64_t into_stretch =
      game.settings.weather == Weather::kCycle ? game.WholeScore() % kScorePerWeather : 0;
  out[obs::kWeatherDistance] = static_cast<float>(kScorePerWeather - into_stretch);
  out[obs::kMeteorInterval] = static_cast<float>(game.MeteorInterval());
  out[obs::kExtra] = static_cast<float>(game.settings.extra);
}

float SlabCondition(const Game& game, int32_t slab) {
  if (slab < game.window_start) return obs::kGone;
  const Road& road = game.road;
  const int age = road.age[Road::Cell(slab)];
  if (age == 0) return road.damage[Road::Cell(slab)] * (obs::kWorn / Durability(slab));
  if (age > Road::kLastCarryingAge) return obs::kGone;
  return obs::kShaking + static_cast<float>(age - 1) * obs::kConditionPerShakeFrame;
}

// Gives the height after `frames` of a body that falls freely.
float HeightInFlight(float frames, float y, float vy, float gravity) {
  return y + frames * (vy - gravity / 2 * frames);
}

// Gives the height after `frames` of a body that bounces once, and then rests at height `rest`.
float HeightAfter(float frames, float y, float vy, float rest, float bounce, float gravity) {
  const float impact = std::sqrt(vy * vy + 2 * gravity * std::max(y - rest, 0.0f));
  const float since_landing = frames - (vy + impact) * (1 / gravity);
  if (since_landing < 0) return HeightInFlight(frames, y, vy, gravity);
  const float rebound = since_landing * (bounce * impact - gravity / 2 * since_landing);
  return rebound > 0 ? rest + rebound : rest;
}

// By how much a body at height `y` is too low for the car to pass under it.
float TooLow(float y, float reach) {
  return std::clamp(reach + obs::kThreatHeadroom - y, 0.0f, obs::kMaxThreat);
}

// Adds the threat of a body that will pass at `x` from where the car is now, and at height `y`.
void AddThreat(float x, float y, float reach, float imminence, float* out) {
  const float per_blocked_fm = imminence * TooLow(y, reach) * (1 / obs::kLaneWidth);
  for (int lane = 0; lane < obs::kThreatLanes; ++lane) {
    const float blocked = reach + obs::kLaneWidth / 2 - std::abs(x - obs::kThreat.Offset(lane));
    float& threat = out[obs::kThreatsStart + lane];
    threat = std::max(threat, std::min(blocked, obs::kLaneWidth) * per_blocked_fm);
  }
}

void ObserveBody(const Game& game, int player, int body, Vec3 position, Vec3 velocity,
                 bool is_player, float* out) {
  const auto put = [&](obs::Body feature, float value) {
    out[obs::BodyIndex(feature, body)] = obs::kBody[feature].Encode(value);
  };
  const Vec3 own = game.cars.position.Get(player);
  const Vec3 own_velocity = game.cars.velocity.Get(player);
  const float x = position.x - own.x;
  const float z = position.z - own.z;
  const float vx = velocity.x - own_velocity.x;
  const float vz = velocity.z - own_velocity.z;
  put(obs::kBodyX, x);
  put(obs::kBodyY, position.y - own.y);
  put(obs::kBodyZ, z);
  put(obs::kBodyVz, vz);

  const bool level = is_player && std::abs(z) < obs::kLevel;
  const bool closing = !level && z * vz < 0;
  const float frames = closing ? std::min(std::abs(z / vz), obs::kMaxPassFrames) : 0;
  const float imminence =
      closing || level ? obs::kImminenceFrames / (obs::kImminenceFrames + frames) : 0;
  const bool meteor = body < obs::kMeteors;
  const float pass_y = HeightAfter(frames, position.y, velocity.y, meteor ? kMeteorRadius : 0,
                                   meteor ? kMeteorBounce : 0, kGravity);
  put(obs::kImminence, imminence);
  put(obs::kPassX, x + vx * frames);
  put(obs::kPassY, pass_y);
  AddThreat(x + velocity.x * frames, pass_y, meteor ? kMeteorReach : kCarReach, imminence, out);
}

// The indices of some bodies, nearest first.
class Ranking {
 public:
  void Add(int index, float distance) {
    keys_[count_++] = static_cast<int32_t>(distance * obs::kKeySteps) << obs::kKeyIndexBits | index;
  }
  // Returns how many there are, up to `wanted`.
  int Sort(int wanted) {
    std::sort(keys_.begin(), keys_.begin() + count_);
    return std::min(count_, wanted);
  }
  int operator[](int rank) const { return keys_[rank] & obs::kKeyIndexMask; }

 private:
  std::array<int32_t, kMaxMeteors> keys_;
  int count_ = 0;
};

uint64_t ObserveMeteors(const Game& game, int player, float* out) {
  uint64_t shown = 0;
  const Meteors& meteors = game.meteors;
  Ranking nearest;
  for (int m = 0; m < game.meteor_count; ++m) {
    const Vec3 position = meteors.position.Get(m);
    const float ahead = position.z - game.cars.position.z[player];
    const bool reaches_road = std::abs(position.x) < obs::MeteorWidest(game.physics()) ||
                              position.x * meteors.velocity.x[m] < 0;
    if (ahead > -obs::kMeteorBehind && ahead < kHorizon && position.y > obs::kMeteorLowest &&
        reaches_road) {
      nearest.Add(m, ahead + obs::kMeteorBehind);
    }
  }
  for (int rank = 0, count = nearest.Sort(obs::kMeteors); rank < count; ++rank) {
    const int m = nearest[rank];
    ObserveBody(game, player, rank, meteors.position.Get(m), meteors.velocity.Get(m),
                /*is_player=*/false, out);
    shown |= uint64_t{1} << m;
  }
  return shown;
}

CarSet ObserveRivals(const Game& game, int player, float* out) {
  CarSet shown = 0;
  const Cars& cars = game.cars;
  Ranking nearest;
  ForEach(game.Present() & ~(1U << player), [&](int car) {
    nearest.Add(car, std::min(std::abs(cars.position.z[car] - cars.position.z[player]), kHorizon));
  });
  for (int rank = 0, count = nearest.Sort(obs::kRivals); rank < count; ++rank) {
    const int car = nearest[rank];
    ObserveBody(game, player, obs::kMeteors + rank, cars.position.Get(car), cars.velocity.Get(car),
                car < game.PlayerCount(), out);
    shown |= 1U << car;
  }
  return shown;
}

// Version 1: marks the lanes that one body will block when it draws level. Returns whether it does
// block any.
bool MarkLanes(const Game& game, int player, Vec3 position, Vec3 velocity, Obstacle kind,
               float* out) {
  const Vec3 offset = position - game.cars.position.Get(player);
  const Vec3 own_velocity = game.cars.velocity.Get(player);
  const bool level = kind == Obstacle::kPlayer && std::abs(offset.z) < obs::kLevel;
  const float frames = level ? 0 : offset.z / (own_velocity.z - velocity.z);
  const bool due = level || (frames > 0 && frames <= obs::kFarFrames);
  if (!due || position.y <= obs::kMeteorLowest) return false;

  const bool meteor = kind == Obstacle::kMeteor;
  const float gravity = game.physics().Gravity();
  const float reach = meteor ? kMeteorReach : kCarReach;
  const float y =
      meteor ? HeightAfter(frames, position.y, velocity.y, kMeteorRadius, kMeteorBounce, gravity)
             : HeightInFlight(frames, position.y, velocity.y, gravity);
  bool blocks = false;
  const auto mark = [&](const obs::LaneRow& row, float x) {
    const float threat = TooLow(y, reach) * (row.gain / (row.delay + frames));
    for (int lane = 0; lane < obs::kThreatLanes; ++lane) {
      const float share = obs::Span(reach) - std::abs(x * (1 / obs::kLaneWidth) - row.Middle(lane));
      float& value = out[obs::kThreatsStart + row.start + lane];
      value = std::max(value, std::min(share, 1.0f) * threat);
      blocks |= share > 0 && threat > 0;
    }
  };
  const float x = offset.x + velocity.x * frames;
  mark(obs::kThreat, x);
  frames <= obs::kNearFrames ? mark(obs::kNear, x - own_velocity.x * frames) : mark(obs::kFar, x);
  return blocks;
}

Shown ObserveLanes(const Game& game, int player, float* out) {
  Shown shown;
  const auto mark = [&](const auto& bodies, int i, Obstacle kind) {
    return MarkLanes(game, player, bodies.position.Get(i), bodies.velocity.Get(i), kind, out);
  };
  for (int m = 0; m < game.meteor_count; ++m) {
    if (mark(game.meteors, m, Obstacle::kMeteor)) shown.meteors |= uint64_t{1} << m;
  }
  ForEach(game.Present() & ~(1U << player), [&](int car) {
    const Obstacle kind = car < game.PlayerCount() ? Obstacle::kPlayer : Obstacle::kRival;
    if (mark(game.cars, car, kind)) shown.cars |= 1U << car;
  });
  return shown;
}

}  // namespace

Shown Observe(const Game& game, int player, float* out, int version) {
  if (!game.IsPresent(player)) {
    std::copy_n(obs::kOut.begin(), obs::Size(version), out);
    return {};
  }
  ListOwn(game, player, out);
  const Direction heading = SinCos(game.cars.heading[player]);
  out[obs::kHeadingSin] = heading.sin;
  out[obs::kHeadingCos] = heading.cos;
  for (int i = 0; i < obs::kOwnCount; ++i) {
    out[i] = Limit(out[i] * (1 / obs::kOwn[i].unit), obs::kOwn[i].high);
  }
  const int32_t under_player = game.origin_slab + SlabAt(game.cars.position.z[player]);
  for (int i = 0; i < obs::kSlabs; ++i) {
    out[obs::kSlabsStart + i] = SlabCondition(game, under_player + i);
  }
  std::fill(out + obs::kThreatsStart, out + obs::Size(version), 0.0f);
  if (version == obs::kWithoutBodies) return {};
  if (version == 1) return ObserveLanes(game, player, out);
  const uint64_t meteors = ObserveMeteors(game, player, out);
  return {.cars = ObserveRivals(game, player, out), .meteors = meteors};
}

Shown ObserveObjects(const Game& game, int player, int most, float* objects, bool* mask) {
  struct Object {
    std::array<float, obs::kObjectSize> values;
    Shown body;
  };
  std::multimap<float, Object> by_distance;  // Equal keys keep their order.
  const auto add = [&](const auto& bodies, int i, bool is_meteor, bool is_player) {
    const auto [x, y, z] = bodies.position.Get(i) - game.cars.position.Get(player);
    const auto [vx, vy, vz] = bodies.velocity.Get(i) - game.cars.velocity.Get(player);
    by_distance.emplace(
        x * x + y * y + z * z,
        Object{{static_cast<float>(is_meteor), static_cast<float>(is_player), x, y, z, vx, vy, vz},
               is_meteor ? Shown{.meteors = uint64_t{1} << i} : Shown{.cars = 1U << i}});
  };
  if (game.IsPresent(player)) {
    ForEach(game.Present() & ~(1U << player),
            [&](int car) { add(game.cars, car, false, car < game.PlayerCount()); });
    for (int m = 0; m < game.meteor_count; ++m) add(game.meteors, m, true, false);
  }
  Shown shown;
  for (auto object = by_distance.begin(); bool& there : std::span(mask, most)) {
    there = object != by_distance.end();
    const auto [values, body] = there ? (object++)->second : Object{};
    for (int i = 0; i < obs::kObjectSize; ++i) *objects++ = obs::kObject[i].Encode(values[i]);
    shown.cars |= body.cars;
    shown.meteors |= body.meteors;
  }
  return shown;
}

}  // namespace xworld::reference
