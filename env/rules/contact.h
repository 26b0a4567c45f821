// Contacts between cars, and between cars and meteors. As in events.h, each `game` is some GameOf.

#ifndef XWORLD_ENV_RULES_CONTACT_H_
#define XWORLD_ENV_RULES_CONTACT_H_

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "env/rules/game.h"

namespace xworld {

// Where the bodies were when the frame began.
template <typename OfCars, typename OfMeteors>
struct FrameStart {
  Vec3s<OfCars> cars;
  Vec3s<OfMeteors> meteors;
};

// Which pairs may be touching. A caller that has ruled some out saves the search for them.
struct Suspects {
  bool cars = true;
  uint64_t meteors = ~uint64_t{0};  // One bit for each meteor.
};

namespace contact {

inline float SquaredLength(Vec3 v) { return (v.x * v.x + v.z * v.z) + v.y * v.y; }

inline bool Touch(Vec3 a, Vec3 b, float reach) { return SquaredLength(a - b) < reach * reach; }

// The unit vector from `other` to `car`, or up if they coincide.
inline Vec3 Away(Vec3 car, Vec3 other) {
  const Vec3 offset = car - other;
  const float length = std::sqrt(SquaredLength(offset));
  if (length == 0) return {0, 1, 0};
  return {offset.x / length, offset.y / length, offset.z / length};
}

void Push(auto& cars, int car, Vec3 direction, float distance) {
  cars.position.x[car] += direction.x * distance;
  cars.position.y[car] += direction.y * distance;
  cars.position.z[car] += direction.z * distance;
}

// A new contact as one car has it: a spin, the other body's velocity, and a lift.
void Strike(auto& game, int car, Obstacle obstacle, Vec3 received) {
  auto& cars = game.cars;
  cars.yaw_rate[car] += Speed(cars.velocity.Get(car));
  received.y = std::min(received.y + kContactLift, kMaxLiftedVy);
  cars.velocity.Set(car, received);
  cars.grounded[car] = 0;
  if (car >= game.PlayerCount()) return;
  auto&& player = game.players[car];
  ++player.contacts;
  player.record.last_contact = obstacle;
  player.record.last_contact_frame = game.frame;
}

void ResolveCars(auto& game, const auto& start, int first, int second) {
  auto& cars = game.cars;
  const Vec3 away = Away(cars.position.Get(first), cars.position.Get(second));
  Push(cars, first, away, kCarPush);
  Push(cars, second, away, -kCarPush);
  if (Touch(start.cars.Get(first), start.cars.Get(second), kCarReach)) return;
  const Vec3 first_velocity = cars.velocity.Get(first);
  const Obstacle obstacle = second < game.PlayerCount() ? Obstacle::kPlayer : Obstacle::kRival;
  Strike(game, first, obstacle, cars.velocity.Get(second));
  Strike(game, second, obstacle, first_velocity);
}

void ResolveMeteor(auto& game, const auto& start, int car, int meteor) {
  auto& cars = game.cars;
  Push(cars, car, Away(cars.position.Get(car), game.meteors.position.Get(meteor)), kMeteorPush);
  if (Touch(start.cars.Get(car), start.meteors.Get(meteor), kMeteorReach)) return;
  const Vec3 car_velocity = cars.velocity.Get(car);
  Strike(game, car, Obstacle::kMeteor, game.meteors.velocity.Get(meteor));
  game.meteors.velocity.Set(meteor, car_velocity);
}

// One bit for each car from `first` on that touches a body at `position`.
uint64_t CarsTouching(const auto& game, int first, Vec3 position, float reach) {
  uint32_t touching = 0;
  for (int car = first; car < kMaxCars; ++car) {
    touching |= uint32_t{Touch(game.cars.position.Get(car), position, reach)} << car;
  }
  return touching & game.Present();
}

}  // namespace contact

// Finds the touching pairs, then resolves them in the rules' order. `start` is some FrameStart.
void ResolveContacts(auto& game, const auto& start, Suspects suspects = {}) {
  // Bit 8a + b stands for cars a < b. Bit m of meteors[a] stands for car a and meteor m.
  uint64_t car_pairs = 0;
  uint64_t meteors[kMaxCars] = {};
  uint64_t cars_on_meteors = 0;

  for (int a = 0; suspects.cars && a < game.CarCount() - 1; ++a) {
    if (!game.IsPresent(a)) continue;
    car_pairs |= contact::CarsTouching(game, a + 1, game.cars.position.Get(a), kCarReach)
                 << (kMaxCars * a);
  }
  const uint64_t existing = (uint64_t{1} << game.meteor_count) - 1;
  for (uint64_t rest = suspects.meteors & existing; rest != 0; rest &= rest - 1) {
    const int m = std::countr_zero(rest);
    uint64_t touching = contact::CarsTouching(game, 0, game.meteors.position.Get(m), kMeteorReach);
    cars_on_meteors |= touching;
    for (; touching != 0; touching &= touching - 1) {
      meteors[std::countr_zero(touching)] |= uint64_t{1} << m;
    }
  }

  for (; car_pairs != 0; car_pairs &= car_pairs - 1) {
    const int pair = std::countr_zero(car_pairs);
    contact::ResolveCars(game, start, pair / kMaxCars, pair % kMaxCars);
  }
  for (; cars_on_meteors != 0; cars_on_meteors &= cars_on_meteors - 1) {
    const int car = std::countr_zero(cars_on_meteors);
    for (uint64_t rest = meteors[car]; rest != 0; rest &= rest - 1) {
      contact::ResolveMeteor(game, start, car, std::countr_zero(rest));
    }
  }
}

}  // namespace xworld

#endif  // XWORLD_ENV_RULES_CONTACT_H_
