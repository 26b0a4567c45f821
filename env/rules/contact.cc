#include "env/rules/contact.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace xworld {
namespace {

// The horizontal part is summed first, so a test of that part alone never misses a pair.
float SquaredLength(Vec3 v) { return (v.x * v.x + v.z * v.z) + v.y * v.y; }

bool Touch(Vec3 a, Vec3 b, float reach) { return SquaredLength(a - b) < reach * reach; }

// The unit vector from `other` to `car`, or up if they coincide.
Vec3 Away(Vec3 car, Vec3 other) {
  const Vec3 offset = car - other;
  const float length = std::sqrt(SquaredLength(offset));
  if (length == 0) return {0, 1, 0};
  return {offset.x / length, offset.y / length, offset.z / length};
}

void Push(Cars& cars, int car, Vec3 direction, float distance) {
  cars.position.x[car] += direction.x * distance;
  cars.position.y[car] += direction.y * distance;
  cars.position.z[car] += direction.z * distance;
}

// A new contact as one car has it: a spin, the other body's velocity, and a lift.
void Strike(Game& game, int car, Obstacle obstacle, Vec3 received) {
  Cars& cars = game.cars;
  cars.yaw_rate[car] += Speed(cars.velocity.Get(car));
  received.y = std::min(received.y + kContactLift, kMaxLiftedVy);
  cars.velocity.Set(car, received);
  cars.grounded[car] = 0;
  if (car == kPlayer) {
    ++game.contacts;
    game.last_contact = obstacle;
    game.last_contact_frame = game.frame;
  }
}

void ResolveCars(Game& game, const FrameStart& start, int first, int second) {
  Cars& cars = game.cars;
  const Vec3 away = Away(cars.position.Get(first), cars.position.Get(second));
  Push(cars, first, away, kCarPush);
  Push(cars, second, away, -kCarPush);
  if (Touch(start.cars.Get(first), start.cars.Get(second), kCarReach)) return;
  const Vec3 first_velocity = cars.velocity.Get(first);
  Strike(game, first, Obstacle::kRival, cars.velocity.Get(second));
  Strike(game, second, Obstacle::kRival, first_velocity);
}

void ResolveMeteor(Game& game, const FrameStart& start, int car, int meteor) {
  Cars& cars = game.cars;
  Push(cars, car, Away(cars.position.Get(car), game.meteors.position.Get(meteor)), kMeteorPush);
  if (Touch(start.cars.Get(car), start.meteors.Get(meteor), kMeteorReach)) return;
  const Vec3 car_velocity = cars.velocity.Get(car);
  Strike(game, car, Obstacle::kMeteor, game.meteors.velocity.Get(meteor));
  game.meteors.velocity.Set(meteor, car_velocity);
}

// One bit for each car that touches a body at `position`.
uint64_t CarsTouching(const Game& game, Vec3 position, float reach) {
  uint32_t touching = 0;
  for (int car = 0; car < kMaxCars; ++car) {
    touching |= uint32_t{Touch(game.cars.position.Get(car), position, reach)} << car;
  }
  return touching & ((1U << game.CarCount()) - 1);
}

}  // namespace

void ResolveContacts(Game& game, const FrameStart& start, Suspects suspects) {
  // Bit 8a + b stands for cars a < b. Bit m of meteors[a] stands for car a and meteor m.
  uint64_t car_pairs = 0;
  uint64_t meteors[kMaxCars] = {};
  uint64_t cars_on_meteors = 0;

  for (int a = 0; suspects.cars && a < game.CarCount() - 1; ++a) {
    const uint64_t touching = CarsTouching(game, game.cars.position.Get(a), kCarReach);
    car_pairs |= (touching >> (a + 1)) << (kMaxCars * a + a + 1);
  }
  const uint64_t existing = (uint64_t{1} << game.meteor_count) - 1;
  for (uint64_t rest = suspects.meteors & existing; rest != 0; rest &= rest - 1) {
    const int m = std::countr_zero(rest);
    uint64_t touching = CarsTouching(game, game.meteors.position.Get(m), kMeteorReach);
    cars_on_meteors |= touching;
    for (; touching != 0; touching &= touching - 1) {
      meteors[std::countr_zero(touching)] |= uint64_t{1} << m;
    }
  }

  for (; car_pairs != 0; car_pairs &= car_pairs - 1) {
    const int pair = std::countr_zero(car_pairs);
    ResolveCars(game, start, pair / kMaxCars, pair % kMaxCars);
  }
  for (; cars_on_meteors != 0; cars_on_meteors &= cars_on_meteors - 1) {
    const int car = std::countr_zero(cars_on_meteors);
    for (uint64_t rest = meteors[car]; rest != 0; rest &= rest - 1) {
      ResolveMeteor(game, start, car, std::countr_zero(rest));
    }
  }
}

}  // namespace xworld
