#include "env/rules/events.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "env/rules/random.h"

namespace xworld {
namespace {

void RemoveMeteor(Game& game, int index) {
  for (Vec3Array<kMaxMeteors>* array : {&game.meteors.position, &game.meteors.velocity}) {
    for (float* values : {array->x, array->y, array->z}) {
      std::copy(values + index + 1, values + game.meteor_count, values + index);
    }
  }
  game.meteors.Park(--game.meteor_count);
}

// Draws a rival's lane and cruise speed, and puts it in its lane. The caller sets its z.
void DrawRival(Game& game, int car) {
  const uint64_t counter = 2 * (static_cast<uint64_t>(game.frame) * kMaxCars + car);
  Cars& cars = game.cars;
  cars.lane[car] =
      Uniform(game.seed, Purpose::kRival, counter, -kRivalLaneHalfWidth, kRivalLaneHalfWidth);
  cars.cruise[car] =
      Uniform(game.seed, Purpose::kRival, counter + 1, kRivalMinCruise, kRivalMaxCruise);
  cars.position.Set(car, {cars.lane[car], 0, 0});
  cars.velocity.Set(car, {0, 0, cars.cruise[car]});
  cars.heading[car] = 0;
  cars.yaw_rate[car] = 0;
  cars.wobble[car] = 0;
  cars.grounded[car] = 1;
}

Ending CauseOfSplash(const Game& game) {
  if (game.last_contact != Obstacle::kNone &&
      game.frame - game.last_contact_frame <= kBlameFrames) {
    return game.last_contact == Obstacle::kRival ? Ending::kRival : Ending::kMeteor;
  }
  return game.sank_beside_road ? Ending::kEdge : Ending::kHole;
}

}  // namespace

void StartGame(Game& game, const Settings& settings, uint64_t seed) {
  game = {.settings = settings};
  Reseed(game, seed);
  game.window_start = WindowStart(0);
  game.next_spawn_frame = settings.meteor_interval > 0 ? 1 : 0;
  for (int m = 0; m < kMaxMeteors; ++m) game.meteors.Park(m);
  game.cars.grounded[kPlayer] = 1;
  for (int car = 1; car < game.CarCount(); ++car) {
    DrawRival(game, car);
    game.cars.position.z[car] = kRivalStartGap * static_cast<float>(car);
  }
  // Unused lanes are parked far apart, so that they raise no suspicion of a contact.
  for (int car = game.CarCount(); car < kMaxCars; ++car) {
    game.cars.position.x[car] = 1000 * static_cast<float>(car);
  }
}

void Reseed(Game& game, uint64_t seed) {
  game.seed = seed;
  game.wobble_key = WobbleKey(seed);
}

void MoveWindow(Game& game) {
  const int32_t start = game.origin_slab + WindowStart(game.PlayerZ());
  game.road.MoveWindow(game.window_start, start);
  game.window_start = start;
}

void RemoveLostMeteors(Game& game) {
  const Vec3Array<kMaxMeteors>& position = game.meteors.position;
  for (int m = game.meteor_count - 1; m >= 0; --m) {
    if (position.y[m] <= kSeaLevel || game.PlayerZ() - position.z[m] > kHorizon) {
      if (position.y[m] <= kSeaLevel) NoteSplash(game, position.Get(m));
      RemoveMeteor(game, m);
    }
  }
}

void ReappearLostRivals(Game& game) {
  Cars& cars = game.cars;
  for (int car = 1; car < game.CarCount(); ++car) {
    if (cars.position.y[car] <= kSeaLevel ||
        std::abs(cars.position.z[car] - game.PlayerZ()) > kHorizon) {
      if (cars.position.y[car] <= kSeaLevel) NoteSplash(game, cars.position.Get(car));
      DrawRival(game, car);
      const bool slower = cars.cruise[car] < cars.velocity.z[kPlayer];
      cars.position.z[car] = game.PlayerZ() + (slower ? kRivalReappearGap : -kRivalReappearGap);
    }
  }
}

void SpawnMeteor(Game& game) {
  Meteors& meteors = game.meteors;
  if (game.meteor_count == kMaxMeteors) {
    const float* z = meteors.position.z;
    RemoveMeteor(game, static_cast<int>(std::min_element(z, z + kMaxMeteors) - z));
  }
  const uint64_t counter = 4 * static_cast<uint64_t>(game.meteors_spawned++);
  const auto draw = [&](int index, float low, float high) {
    return Uniform(game.seed, Purpose::kMeteor, counter + index, low, high);
  };
  const float z = game.PlayerZ() + kSpawnLeadFrames * game.cars.velocity.z[kPlayer] + kSpawnLead;
  const int m = game.meteor_count++;
  meteors.position.Set(m, {draw(0, -kSpawnHalfWidth, kSpawnHalfWidth), kSpawnHeight, z});
  meteors.velocity.Set(m, {draw(1, -kSpawnMaxVx, kSpawnMaxVx), draw(2, -kSpawnMaxDescent, 0),
                           draw(3, -kSpawnMaxVz, kSpawnMaxVz)});
  game.next_spawn_frame = game.frame + game.MeteorInterval();
}

void JudgeEnding(Game& game, float player_y_before) {
  const Vec3 player = game.cars.position.Get(kPlayer);
  if (player_y_before >= -kSlabThickness && player.y < -kSlabThickness) {
    game.sank_beside_road = std::abs(player.x) > kRoadHalfWidth;
  }
  if (player.y <= kSeaLevel) {
    game.ending = CauseOfSplash(game);
  } else if (game.frame >= game.settings.max_frames) {
    game.ending = Ending::kTimeLimit;
  }
}

void FollowWithOrigin(Game& game) {
  if (std::abs(game.PlayerZ()) < kOriginLeash) return;
  const int32_t slabs = SlabAt(game.PlayerZ());
  const float shift = static_cast<float>(slabs) * kSlabLength;
  game.origin_slab += slabs;
  for (int car = 0; car < game.CarCount(); ++car) game.cars.position.z[car] -= shift;
  for (int m = 0; m < game.meteor_count; ++m) game.meteors.position.z[m] -= shift;
}

}  // namespace xworld
