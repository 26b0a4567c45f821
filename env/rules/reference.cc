#include "env/rules/reference.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "env/rules/arithmetic.h"
#include "env/rules/contact.h"
#include "env/rules/endings.h"
#include "env/rules/events.h"
#include "env/rules/random.h"

namespace xworld::reference {
namespace {

// What a car's driver does on one frame.
struct Input {
  float steer;
  float pedal;
  bool jump;
  float boost_thrust;
  float counterwind;
};

void AgeSlabs(Game& game) {
  for (uint8_t& age : game.road.age) {
    if (age > 0 && age < Road::kMaxAge) ++age;
  }
}

bool OverCarryingSlab(const Game& game, Vec3 position) {
  const int32_t slab = game.origin_slab + SlabAt(position.z);
  return std::abs(position.x) <= game.physics().RoadHalfWidth() && slab >= game.window_start &&
         slab < game.window_start + kWindowSlabs &&
         game.road.age[Road::Cell(slab)] <= Road::kLastCarryingAge;
}

// Falls one frame. Returns whether the body, whose underside is `depth` below its position, meets
// the road.
bool Fall(const Game& game, Vec3& position, Vec3& velocity, float depth) {
  const float underside_before = position.y - depth;
  const float gravity = game.physics().Gravity();
  position.y += velocity.y - gravity / 2;
  velocity.y -= gravity;
  return velocity.y < 0 && position.y - depth <= kMeetHighest && underside_before >= kMeetLowest &&
         OverCarryingSlab(game, position);
}

// Fires the boost if it is held and ready, and returns this frame's thrust. That fades to nothing
// over kBoostFrames, and the boost is ready again kBoostPeriod frames after it fired.
float RunBoost(const Physics& physics, int32_t& cooldown, bool held) {
  if (held && cooldown == 0) cooldown = kBoostPeriod;
  const int32_t since = kBoostPeriod - cooldown;
  cooldown = std::max(cooldown - 1, 0);
  if (since >= kBoostFrames) return 0;
  return physics.BoostThrust() * (1 - kBoostFade * static_cast<float>(since));
}

Input PlayerInput(Game& game, int p, Controls controls) {
  return {.steer = controls.Steer(),
          .pedal = controls.Pedal(),
          .jump = controls.jump,
          .boost_thrust = RunBoost(game.physics(), game.players[p].boost_cooldown, controls.boost),
          .counterwind = game.physics().Counterwind()};
}

Input RivalInput(const Cars& cars, int car) {
  const float wish = kRivalLaneGain * (cars.lane[car] - cars.position.x[car]) -
                     kRivalDriftGain * cars.velocity.x[car];
  const float aim = Limit(wish / std::max(Speed(cars.velocity.Get(car)), 1.0f), kRivalMaxAim);
  const float error = aim - cars.heading[car] - kRivalYawLead * cars.yaw_rate[car];
  const bool spinning = std::abs(cars.heading[car]) > kRivalSpinHeading;
  return {.steer = Limit(kRivalSteerGain * error, 1),
          .pedal = spinning ? -1 : cars.cruise[car] / kTopSpeed,
          .jump = false,
          .boost_thrust = 0,
          .counterwind = 0};
}

void Steer(Game& game, int car, float steer) {
  Cars& cars = game.cars;
  const float wobble = Wobble(WobbleKey(game.seed), game.frame * kMaxCars + car);
  const float shake = kShakeGain * game.settings.shake * Speed(cars.velocity.Get(car)) *
                      (wobble - cars.wobble[car]);
  cars.wobble[car] = wobble;
  cars.yaw_rate[car] += kSteerGain * steer + shake;
}

void Turn(Cars& cars, int car) {
  cars.heading[car] = WrapAngle(cars.heading[car] + cars.yaw_rate[car]);
  cars.yaw_rate[car] *= kYawKept;
}

// Splits the velocity along the heading, then drives and boosts.
void Drive(Game& game, int car, const Input& input) {
  Cars& cars = game.cars;
  const auto [sin, cos] = SinCos(cars.heading[car]);
  cars.velocity.x[car] -= input.counterwind;
  float forward = cars.velocity.x[car] * sin + cars.velocity.z[car] * cos;
  float lateral = cars.velocity.x[car] * cos - cars.velocity.z[car] * sin;
  if (cars.grounded[car]) {
    forward = kForwardKept * forward + game.physics().Throttle() * std::max(input.pedal, 0.0f);
    if (input.pedal < 0) forward -= Limit(forward, kBrake * -input.pedal);
    lateral *= LateralKept(game);
  }
  forward += input.boost_thrust;
  cars.velocity.x[car] = forward * sin + lateral * cos;
  cars.velocity.z[car] = forward * cos - lateral * sin;
}

void Jump(Cars& cars, int car) {
  cars.velocity.y[car] = kJumpSpeed;
  cars.grounded[car] = 0;
}

void Land(Vec3& velocity) {
  const float impact = -velocity.y;
  if (impact >= kSoftestLanding) {
    const float kept = 1 - std::min(kLandingLoss * impact, 1.0f);
    velocity.x *= kept;
    velocity.z *= kept;
  }
}

// Holds a car on the road or lets it fall, and lands it.
void Settle(Game& game, int car) {
  Vec3 position = game.cars.position.Get(car);
  Vec3 velocity = game.cars.velocity.Get(car);
  bool grounded = game.cars.grounded[car] && OverCarryingSlab(game, position);
  if (!grounded && Fall(game, position, velocity, 0)) {
    Land(velocity);
    grounded = true;
  }
  if (grounded) {
    position.y = 0;
    velocity.y = 0;
  }
  game.cars.position.Set(car, position);
  game.cars.velocity.Set(car, velocity);
  game.cars.grounded[car] = grounded;
}

void MoveCar(Game& game, int car, const Input& input) {
  const bool grounded = game.cars.grounded[car];
  if (grounded) Steer(game, car, input.steer);
  Turn(game.cars, car);
  Drive(game, car, input);
  if (grounded && input.jump) Jump(game.cars, car);
  game.cars.position.x[car] += game.cars.velocity.x[car];
  game.cars.position.z[car] += game.cars.velocity.z[car];
}

// Bounces a meteor that has met the road on `slab`.
void BounceMeteor(Game& game, int meteor, int32_t slab) {
  auto& velocity = game.meteors.velocity;
  const float impact = -velocity.y[meteor];
  game.meteors.position.y[meteor] = kMeteorRadius;
  velocity.x[meteor] *= kMeteorKept;
  velocity.y[meteor] = kMeteorBounce * impact;
  velocity.z[meteor] *= kMeteorKept;
  game.road.Damage(slab, DamagePerImpact(game) * impact);
}

void MoveMeteor(Game& game, int meteor) {
  Vec3 position = game.meteors.position.Get(meteor);
  Vec3 velocity = game.meteors.velocity.Get(meteor);
  position.x += velocity.x;
  position.z += velocity.z;
  const bool meets = Fall(game, position, velocity, kMeteorRadius);
  game.meteors.position.Set(meteor, position);
  game.meteors.velocity.Set(meteor, velocity);
  if (meets) BounceMeteor(game, meteor, game.origin_slab + SlabAt(position.z));
}

void CountTerms(const Game& game, int p, Controls controls, Terms& counted) {
  const Vec3 own = game.cars.position.Get(p);
  bool near = false;
  const auto look = [&](Vec3 position, float reach) {
    const auto [x, y, z] = position - own;
    near |= x * x + y * y + z * z < (reach + kNearGap) * (reach + kNearGap);
  };
  ForEach(game.Present() & ~(1U << p),
          [&](int car) { look(game.cars.position.Get(car), kCarReach); });
  for (int m = 0; m < game.meteor_count; ++m) look(game.meteors.position.Get(m), kMeteorReach);
  counted[term::kTime] += 1;
  counted[term::kNear] += static_cast<float>(near);
  counted[term::kEdge] +=
      static_cast<float>(std::abs(own.x) >= game.physics().RoadHalfWidth() - kEdgeBand);
  counted[term::kAir] += static_cast<float>(game.cars.grounded[p] == 0);
  counted[term::kLateral] += std::abs(game.cars.velocity.x[p]);
  counted[term::kSteer] += std::abs(controls.Steer());
}

}  // namespace

void PlayFrame(Game& game, const AllControls& controls, Terms* counted) {
  AllControls holding;
  ForEach(game.PresentPlayers(), [&](int p) { holding[p] = Delay(game, p, controls[p]); });
  const FrameStart<float[kMaxCars], float[kMaxMeteors]> start = {game.cars.position,
                                                                 game.meteors.position};
  ++game.frame;
  AgeSlabs(game);
  ForEach(game.PresentPlayers(),
          [&](int p) { MoveCar(game, p, PlayerInput(game, p, holding[p])); });
  const int leader = game.Leader();
  MoveWindow(game, leader);
  ForEach(game.Rivals(), [&](int car) { MoveCar(game, car, RivalInput(game.cars, car)); });
  ForEach(game.Present(), [&](int car) { Settle(game, car); });
  for (int meteor = 0; meteor < game.meteor_count; ++meteor) MoveMeteor(game, meteor);
  ResolveContacts(game, start);
  for (int meteor = 0; meteor < game.meteor_count; ++meteor) ParkIfLost(game, leader, meteor);
  CloseGaps(game);
  ForEach(game.Rivals(), [&](int car) { ReappearIfLost(game, leader, car); });
  UpdateScores(game);
  if (counted != nullptr) {
    ForEach(game.PresentPlayers(), [&](int p) { CountTerms(game, p, holding[p], counted[p]); });
  }
  if (game.frame == game.next_spawn_frame) SpawnMeteor(game, leader);
  CloseFrame(game, leader, start.cars.y);
}

}  // namespace xworld::reference
