// The cars' part of a frame. Each stage runs over all the cars, which hides the latency of one
// car's arithmetic behind the others'.

#if defined(XWORLD_ENV_SIMD_CARS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef XWORLD_ENV_SIMD_CARS_INL_H_
#undef XWORLD_ENV_SIMD_CARS_INL_H_
#else
#define XWORLD_ENV_SIMD_CARS_INL_H_
#endif

#include <bit>
#include <cstdint>

#include "env/rules/random.h"
#include "env/simd/work-inl.h"

HWY_BEFORE_NAMESPACE();
namespace xworld::HWY_NAMESPACE {

HWY_INLINE Mask Grounded(Part in, const CarRow& car) { return Where(in(car.grounded) > All(0)); }

HWY_INLINE Floats Speeds(Part in, const CarRow& car) {
  return hn::Sqrt(in(car.velocity.x) * in(car.velocity.x) +
                  in(car.velocity.z) * in(car.velocity.z));
}

// Returns the thrust.
HWY_INLINE Floats RunBoost(Block& block, Part in, const Work& work, int p) {
  Row<int32_t>& cooldowns = block.player(p).boost_cooldown;
  Ints cooldown = in(cooldowns);
  cooldown = hn::IfThenElse(hn::And(ForInts(work.boosts[p]), cooldown == All(0)), All(kBoostPeriod),
                            cooldown);
  in.Write(cooldowns, hn::Max(cooldown - All(1), All(0)));
  const Floats since = hn::ConvertTo(kFloat, All(kBoostPeriod) - cooldown);
  return hn::IfThenElseZero(
      since < All(float{kBoostFrames}),
      All(kBoostThrust) * in(block.cached.power) * (All(1.0f) - All(kBoostFade) * since));
}

HWY_INLINE Floats RivalsSteer(Part in, const CarRow& car, Floats speed) {
  const Floats wish = All(kRivalLaneGain) * (in(car.lane) - in(car.position.x)) -
                      All(kRivalDriftGain) * in(car.velocity.x);
  const Floats aim = Limit(wish / hn::Max(speed, All(1.0f)), kRivalMaxAim);
  const Floats error = aim - in(car.heading) - All(kRivalYawLead) * in(car.yaw_rate);
  return Limit(All(kRivalSteerGain) * error, 1);
}

// `counters` are multiplied by the stride, and have the key's first half added.
HWY_INLINE Floats Wobbles(Bits counters, Bits second_half) {
  Bits bits = (counters ^ hn::ShiftRight<16>(counters)) * All(kWobbleMultiplier1);
  bits = (bits ^ hn::ShiftRight<13>(bits) ^ second_half) * All(kWobbleMultiplier2);
  return hn::ConvertTo(kFloat, hn::ShiftRight<8>(hn::BitCast(kInt, bits))) * All(kUnitPerDraw);
}

// The rivals choose their controls, and every car steers and turns.
HWY_INLINE void TurnCars(Block& block, Part in, Work& work) {
  Floats speeds[kMaxCars];
  const int count = work.most_cars;
  for (int i = 0; i < count; ++i) speeds[i] = Speeds(in, block.cars[i]);
  const Floats full_throttle = All(kThrottle) * in(block.cached.power);
  for (int i = in.players; i < count; ++i) {
    const CarRow& car = block.cars[i];
    work.steers[i] = RivalsSteer(in, car, speeds[i]);
    const Mask spinning = hn::Abs(in(car.heading)) > All(kRivalSpinHeading);
    work.throttle[i] =
        hn::IfThenZeroElse(spinning, full_throttle * (in(car.cruise) * All(1 / kTopSpeed)));
    work.braking[i] = hn::IfThenElseZero(spinning, All(kBrake));
  }
  Bits counters = hn::BitCast(kBits, in(block.frame)) * All(kMaxCars * kWobbleStride) +
                  in(block.cached.wobble_key[0]);
  for (int i = 0; i < count; ++i, counters += All(kWobbleStride)) {
    CarRow& car = block.cars[i];
    const Floats wobble = Wobbles(counters, in(block.cached.wobble_key[1]));
    const Floats last_wobble = in(car.wobble);
    const Floats shake = in(block.cached.shake_gain) * speeds[i] * (wobble - last_wobble);
    const Mask grounded = Grounded(in, car);
    Floats yaw_rate = in(car.yaw_rate);
    yaw_rate =
        hn::IfThenElse(grounded, yaw_rate + (All(kSteerGain) * work.steers[i] + shake), yaw_rate);
    Fence();
    in.Write(car.wobble, hn::IfThenElse(grounded, wobble, last_wobble));
    in.Write(car.heading, in(car.heading) + yaw_rate);
    in.Write(car.yaw_rate, yaw_rate * All(kYawKept));
  }
  Prefetcher upcoming = work.upcoming;
  for (int i = 0; i < count; ++i) {
    upcoming.More();
    const Floats heading = WrapAngle(in(block.cars[i].heading));
    in.Write(block.cars[i].heading, heading);
    SinCos(heading, work.sin[i], work.cos[i]);
  }
  work.upcoming = upcoming;
}

HWY_INLINE void BlowWind(Block& block, Part in, int p) {
  Row<float>& vx = block.cars[p].velocity.x;
  in.Write(vx, in(vx)-in(block.cached.counterwind));
}

// Splits the velocity along the heading, drives, boosts, and moves in x and z.
HWY_INLINE void DriveCar(Block& block, Part in, Work& work, int i, Floats boost_thrust) {
  CarRow& car = block.cars[i];
  const Floats sin = work.sin[i];
  const Floats cos = work.cos[i];
  Floats forward = in(car.velocity.x) * sin + in(car.velocity.z) * cos;
  Floats lateral = in(car.velocity.x) * cos - in(car.velocity.z) * sin;
  Floats driven = All(kForwardKept) * forward + work.throttle[i];
  // With no braking this takes off a zero of either sign, which changes nothing.
  driven -= hn::Min(hn::Max(driven, hn::Neg(work.braking[i])), work.braking[i]);
  const Mask grounded = Grounded(in, car);
  forward = hn::IfThenElse(grounded, driven, forward) + boost_thrust;
  lateral = hn::IfThenElse(grounded, lateral * in(block.cached.lateral_kept), lateral);

  const Floats vx = forward * sin + lateral * cos;
  const Floats vz = forward * cos - lateral * sin;
  const Floats x = in(car.position.x);
  const Floats z = in(car.position.z);
  in.Write(work.car_starts[i].x, x);
  in.Write(work.car_starts[i].z, z);
  in.Write(car.velocity.x, vx);
  in.Write(car.velocity.z, vz);
  in.Write(car.position.x, x + vx);
  in.Write(car.position.z, z + vz);
}

// The twin of Leader(). The lanes that do not play follow their first player.
HWY_INLINE void FindLeaders(const Block& block, Part in, Work& work) {
  work.leader_z = in(block.cars[0].position.z);
  if (in.players == 1) return;
  Ints leader = All(0);
  Mask found = Has(work.present, 0);
  for (int p = 1; p < in.players; ++p) {
    const Floats z = in(block.cars[p].position.z);
    const Mask leads = hn::AndNot(hn::And(found, z <= work.leader_z), Has(work.present, p));
    work.leader_z = hn::IfThenElse(leads, z, work.leader_z);
    leader = hn::IfThenElse(ForInts(leads), All(p), leader);
    found = hn::Or(found, leads);
  }
  in.Write(work.leader, leader);
}

// Holds a car on the road or lets it jump or fall, and lands it. Returns its height.
HWY_INLINE Floats SettleCar(Block& block, Part in, Work& work, const CarryingSlabs& road,
                            const Gravity& gravity, int i, Mask jumps) {
  CarRow& car = block.cars[i];
  const Floats x = in(car.position.x);
  const Floats z = in(car.position.z);
  const Mask carried = road.Carry(x, road.SlabsUnder(z));
  const Mask grounded = Grounded(in, car);
  const Floats y_before = in(car.position.y);
  in.Write(work.car_starts[i].y, y_before);
  Floats y = y_before;
  Floats vy = hn::IfThenElse(hn::And(grounded, jumps), All(kJumpSpeed), in(car.velocity.y));
  gravity.Fall(y, vy);
  const Mask held = hn::AndNot(jumps, hn::And(grounded, carried));
  const Mask lands = hn::AndNot(held, hn::And(carried, Meets(y_before, y, vy, 0)));
  if (HWY_UNLIKELY(Any(lands))) {
    const Floats loss = hn::IfThenElseZero(hn::And(lands, vy <= All(-kSoftestLanding)),
                                           hn::Min(All(-kLandingLoss) * vy, All(1.0f)));
    in.Write(car.velocity.x, in(car.velocity.x) * (All(1.0f) - loss));
    in.Write(car.velocity.z, in(car.velocity.z) * (All(1.0f) - loss));
  }
  const Mask on_road = hn::Or(held, lands);
  y = hn::IfThenZeroElse(on_road, y);
  in.Write(car.position.y, y);
  in.Write(car.velocity.y, hn::IfThenZeroElse(on_road, vy));
  in.Write(car.grounded, hn::IfThenElseZero(ForInts(on_road), All(1)));
  return y;
}

HWY_INLINE void SettleCars(Block& block, Part in, Work& work, const CarryingSlabs& road) {
  const Floats leader_z = work.leader_z;
  const Gravity gravity(block, in);
  const int players = in.players;
  Floats highest = All(0.0f);
  for (int p = 0; p < players; ++p) {
    highest = hn::Max(highest, SettleCar(block, in, work, road, gravity, p, work.jumps[p]));
    work.spots[p] = Spots(in(block.cars[p].position.x), in(block.cars[p].position.z));
  }
  Mask lost = hn::MaskFalse(kFloat);
  Ints others = hn::ShiftRightSame(work.present, players);
  for (int i = players, count = work.most_cars; i < count;
       ++i, others = hn::ShiftRight<1>(others)) {
    const Floats y = SettleCar(block, in, work, road, gravity, i, hn::MaskFalse(kFloat));
    highest = hn::Max(highest, y);
    const Floats z = in(block.cars[i].position.z);
    work.spots[i] = Spots(in(block.cars[i].position.x), z);
    const Mask gone = hn::Or(y <= All(kSeaLevel), hn::Abs(z - leader_z) > All(kHorizon));
    lost = hn::Or(lost, hn::And(gone, Where(others > All(0))));
  }
  work.may_lose_rivals = in.Lanes(lost);
  work.ceiling = highest + All(kMeteorReach + 1);  // The 1 covers rounding.
}

// Finds the games in which two cars are within reach of each other, seen from above.
HWY_INLINE void SuspectCars(Part in, Work& work) {
  Ints nearest = All(INT32_MAX);
#pragma GCC unroll 8
  for (int i = 1; i < kMaxCars; ++i) {
#pragma GCC unroll 8
    for (int j = 0; j < i; ++j) {
      nearest = hn::Min(nearest, SquaredDistance(work.spots[i], work.spots[j]));
    }
  }
  work.cars_may_touch = in.Lanes(MayBeWithin(nearest, kCarReach)) & work.playing;
}

HWY_INLINE void ReappearLostRivals(Block& block, const Work& work) {
  ForEach(work.may_lose_rivals, [&](int lane) HWY_ATTR {
    Lane game = block[lane];
    const int leader = work.leader[lane];
    const int count = std::bit_width(static_cast<CarSet>(block.cached.present[lane]));
    for (int car = block.players; car < count; ++car) ReappearIfLost(game, leader, car);
  });
}

}  // namespace xworld::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // XWORLD_ENV_SIMD_CARS_INL_H_
