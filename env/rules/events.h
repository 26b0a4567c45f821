// The rules that happen to one body at a time. The reference and the kernels both call them, so
// each `game` is some GameOf. `leader` is what its Leader() last gave.

#ifndef XWORLD_ENV_RULES_EVENTS_H_
#define XWORLD_ENV_RULES_EVENTS_H_

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "env/rules/game.h"
#include "env/rules/random.h"

namespace xworld {

void StartGame(Game& game, const Settings& settings, uint64_t seed);

// Takes the controls that are given for the coming frame, and returns those that hold on it.
inline Controls Delay(Game& game, int p, Controls given) {
  const int32_t delay = game.physics().action_delay;
  return delay == 0 ? given : std::exchange(game.players[p].pending[game.frame % delay], given);
}

float LateralKept(const auto& game) { return game.physics().LateralKept(game.Raining()); }

float DamagePerImpact(const auto& game) {
  return game.settings.extra ? kExtraDamageFactor * kDamagePerImpact : kDamagePerImpact;
}

// Lets the road's window follow the leader.
void MoveWindow(auto& game, int leader) {
  const int32_t start = game.origin_slab + WindowStart(game.cars.position.z[leader]);
  game.road.MoveWindow(game.window_start, start);
  game.window_start = start;
}

inline void UpdateScores(Game& game) {
  ForEach(game.PresentPlayers(), [&](int p) {
    double& score = game.players[p].score;
    score = std::max(score, game.OriginZ() + game.cars.position.z[p]);
  });
}

void NoteSplash(auto& game, Vec3 position) {
  game.splashes.recent[game.splashes.count++ % kRecentSplashes] = {game.frame, game.origin_slab,
                                                                   position.x, position.z};
}

// Parks a meteor that is in the sea or beyond the horizon behind.
void ParkIfLost(auto& game, int leader, int meteor) {
  const Vec3 position = game.meteors.position.Get(meteor);
  if (position.y <= kSeaLevel) NoteSplash(game, position);
  if (position.y <= kSeaLevel || game.cars.position.z[leader] - position.z > kHorizon) {
    game.meteors.Park(meteor);
  }
}

// Moves the meteors up over the parked ones.
void CloseGaps(auto& game) {
  auto& meteors = game.meteors;
  int kept = 0;
  for (int m = 0; m < game.meteor_count; ++m) {
    if (meteors.Parked(m)) continue;
    if (kept < m) {
      meteors.position.Set(kept, meteors.position.Get(m));
      meteors.velocity.Set(kept, meteors.velocity.Get(m));
      meteors.Park(m);
    }
    ++kept;
  }
  game.meteor_count = kept;
}

// Adds a meteor, in place of the rearmost if there is no room, and fixes the wait for the next.
void SpawnMeteor(auto& game, int leader) {
  auto& meteors = game.meteors;
  if (game.meteor_count == kMaxMeteors) CloseGaps(game);
  if (game.meteor_count == kMaxMeteors) {
    int rearmost = 0;
    for (int m = 1; m < kMaxMeteors; ++m) {
      if (meteors.position.z[m] < meteors.position.z[rearmost]) rearmost = m;
    }
    meteors.Park(rearmost);
    CloseGaps(game);
  }
  const uint64_t seed = game.seed;
  const uint64_t counter = 4 * static_cast<uint64_t>(game.meteors_spawned++);
  const auto draw = [&](int index, float low, float high) {
    return Uniform(seed, Purpose::kMeteor, counter + index, low, high);
  };
  const float z =
      game.cars.position.z[leader] + kSpawnLeadFrames * game.cars.velocity.z[leader] + kSpawnLead;
  const Physics physics = game.physics();
  const float widest = kSpawnHalfWidth * physics.road_width;
  const int m = game.meteor_count++;
  meteors.position.Set(m, {draw(0, -widest, widest), physics.SpawnHeight(), z});
  meteors.velocity.Set(
      m, {draw(1, -kSpawnMaxVx, kSpawnMaxVx), draw(2, -kSpawnMaxDescent, 0) * physics.gravity,
          draw(3, -kSpawnMaxVz, kSpawnMaxVz)});
  game.next_spawn_frame = game.frame + game.MeteorInterval();
}

// Draws a rival's lane and cruise speed, and puts it in its lane. The caller sets its z.
void DrawRival(auto& game, int car) {
  const uint64_t counter = 2 * (static_cast<uint64_t>(game.frame) * kMaxCars + car);
  auto& cars = game.cars;
  const float widest = kRivalLaneHalfWidth * game.physics().road_width;
  cars.lane[car] = Uniform(game.seed, Purpose::kRival, counter, -widest, widest);
  cars.cruise[car] =
      Uniform(game.seed, Purpose::kRival, counter + 1, kRivalMinCruise, kRivalMaxCruise);
  cars.position.Set(car, {cars.lane[car], 0, 0});
  cars.velocity.Set(car, {0, 0, cars.cruise[car] * game.physics().power});
  cars.heading[car] = 0;
  cars.yaw_rate[car] = 0;
  cars.wobble[car] = 0;
  cars.grounded[car] = 1;
}

// Brings back a rival that is in the sea or beyond either horizon.
void ReappearIfLost(auto& game, int leader, int car) {
  auto& cars = game.cars;
  const Vec3 position = cars.position.Get(car);
  if (position.y <= kSeaLevel) NoteSplash(game, position);
  if (position.y <= kSeaLevel || std::abs(position.z - cars.position.z[leader]) > kHorizon) {
    DrawRival(game, car);
    const bool slower = cars.velocity.z[car] < cars.velocity.z[leader];
    cars.position.z[car] =
        cars.position.z[leader] + (slower ? kRivalReappearGap : -kRivalReappearGap);
  }
}

// Moves the origin to the leader if that has got too far away.
void FollowWithOrigin(auto& game, int leader) {
  if (std::abs(game.cars.position.z[leader]) < kOriginLeash) return;
  const int32_t slabs = SlabAt(game.cars.position.z[leader]);
  const float shift = static_cast<float>(slabs) * kSlabLength;
  game.origin_slab += slabs;
  ForEach(game.Present(), [&](int car) { game.cars.position.z[car] -= shift; });
  for (int m = 0, count = game.meteor_count; m < count; ++m) game.meteors.position.z[m] -= shift;
}

}  // namespace xworld

#endif  // XWORLD_ENV_RULES_EVENTS_H_
