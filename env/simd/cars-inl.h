// The cars' part of a frame, all eight at once.

#if defined(XWORLD_ENV_SIMD_CARS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef XWORLD_ENV_SIMD_CARS_INL_H_
#undef XWORLD_ENV_SIMD_CARS_INL_H_
#else
#define XWORLD_ENV_SIMD_CARS_INL_H_
#endif

#include <cstdint>

#include "env/rules/random.h"
#include "env/simd/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace xworld::HWY_NAMESPACE {

inline constexpr float kWideReach = kMeteorReach + 1;  // fm; the 1 covers rounding.

HWY_INLINE Mask IsPlayer(int first_car) { return Where(Counting(first_car) == All(kPlayer)); }
HWY_INLINE Mask Grounded(const Cars& cars, int i) {
  return Where(Read(cars.grounded + i) > All(0));
}

HWY_INLINE Floats Wobbles(const Game& game, int first_car) {
  const uint32_t first = static_cast<uint32_t>(game.frame * kMaxCars + first_car) * kWobbleStride;
  Bits bits =
      hn::Iota(kBits, 0) * All(kWobbleStride) + All(first + static_cast<uint32_t>(game.wobble_key));
  bits = (bits ^ hn::ShiftRight<16>(bits)) * All(kWobbleMultiplier1);
  bits = (bits ^ hn::ShiftRight<13>(bits) ^ All(static_cast<uint32_t>(game.wobble_key >> 32))) *
         All(kWobbleMultiplier2);
  return hn::ConvertTo(kFloat, hn::ShiftRight<8>(hn::BitCast(kInt, bits))) * All(kUnitPerDraw);
}

// The rivals choose their controls, and every car turns.
HWY_INLINE void TurnCars(Work& work) {
  Game& game = *work.game;
  Cars& cars = game.cars;
  for (int i = 0; i < kMaxCars; i += kLanes) {
    const Floats vx = Read(cars.velocity.x + i);
    const Floats vz = Read(cars.velocity.z + i);
    const Floats heading = Read(cars.heading + i);
    Floats yaw_rate = Read(cars.yaw_rate + i);
    const Floats speed = hn::Sqrt(vx * vx + vz * vz);

    const Floats wish = All(kRivalLaneGain) * (Read(cars.lane + i) - Read(cars.position.x + i)) -
                        All(kRivalDriftGain) * vx;
    const Floats aim = Limit(wish / hn::Max(speed, All(1.0f)), kRivalMaxAim);
    const Floats error = aim - heading - All(kRivalYawLead) * yaw_rate;
    const Floats rival_pedal = hn::IfThenElse(hn::Abs(heading) > All(kRivalSpinHeading), All(-1.0f),
                                              Read(cars.cruise + i) * All(1 / kTopSpeed));
    const Floats steer =
        hn::IfThenElse(IsPlayer(i), All(work.player_steer), Limit(All(kRivalSteerGain) * error, 1));
    Write(work.pedal + i, hn::IfThenElse(IsPlayer(i), All(work.player_pedal), rival_pedal));

    const Mask grounded = Grounded(cars, i);
    const Floats wobble = Wobbles(game, i);
    const Floats last_wobble = Read(cars.wobble + i);
    const Floats shake = All(kShakeGain * game.settings.shake) * speed * (wobble - last_wobble);
    // The fence keeps this from becoming a masked store, which is very slow on AMD's CPUs.
    asm volatile("" ::: "memory");
    Write(cars.wobble + i, hn::IfThenElse(grounded, wobble, last_wobble));
    yaw_rate = hn::IfThenElse(grounded, yaw_rate + (All(kSteerGain) * steer + shake), yaw_rate);
    Write(cars.heading + i, heading + yaw_rate);
    Write(cars.yaw_rate + i, yaw_rate * All(kYawKept));
  }
}

// Wraps the new headings, and finds their directions.
HWY_INLINE void FaceCars(Work& work) {
  Cars& cars = work.game->cars;
  for (int i = 0; i < kMaxCars; i += kLanes) {
    const Floats heading = WrapAngle(Read(cars.heading + i));
    Write(cars.heading + i, heading);
    Floats sin;
    Floats cos;
    SinCos(heading, sin, cos);
    Write(work.sin + i, sin);
    Write(work.cos + i, cos);
  }
}

// Splits the velocity along the heading, drives, boosts, and moves in x and z.
HWY_INLINE void DriveCars(Work& work) {
  Cars& cars = work.game->cars;
  for (int i = 0; i < kMaxCars; i += kLanes) {
    const Floats sin = Read(work.sin + i);
    const Floats cos = Read(work.cos + i);
    Floats vx = Read(cars.velocity.x + i);
    Floats vz = Read(cars.velocity.z + i);
    Floats forward = vx * sin + vz * cos;
    Floats lateral = vx * cos - vz * sin;

    const Mask grounded = Grounded(cars, i);
    const Floats pedal = Read(work.pedal + i);
    const Floats throttle = hn::IfThenElseZero(pedal > All(0.0f), pedal);
    const Floats braking = All(kBrake) * (throttle - pedal);
    Floats driven = All(kForwardKept) * forward + All(kThrottle) * throttle;
    // With no braking this takes off a zero of either sign, which changes nothing.
    driven = driven - hn::Min(hn::Max(driven, hn::Neg(braking)), braking);
    forward = hn::IfThenElse(grounded, driven, forward);
    lateral = hn::IfThenElse(grounded, lateral * All(work.lateral_kept), lateral);
    forward = forward + hn::IfThenElseZero(IsPlayer(i), All(work.boost_thrust));

    vx = forward * sin + lateral * cos;
    vz = forward * cos - lateral * sin;
    Write(cars.velocity.x + i, vx);
    Write(cars.velocity.z + i, vz);
    const Floats x = Read(cars.position.x + i);
    const Floats z = Read(cars.position.z + i);
    Write(work.start.cars.x + i, x);
    Write(work.start.cars.z + i, z);
    Write(cars.position.x + i, x + vx);
    Write(cars.position.z + i, z + vz);
    for (const int copy : {i, i + kMaxCars}) {
      Write(work.ring_x + copy, x + vx);
      Write(work.ring_z + copy, z + vz);
    }
  }
}

// Finds the cars that the road carries. Returns whether any car jumps, flies or leaves the road.
//
// The reference settles the player before the window moves. The two agree, because the slab under
// the player is in both windows at any speed that a state may have.
HWY_INLINE bool CarryCars(Work& work) {
  const Game& game = *work.game;
  const Cars& cars = game.cars;
  uint64_t steady = 0;
  for (int i = 0; i < kMaxCars; i += kLanes) {
    const Floats y = Read(cars.position.y + i);
    Write(work.start.cars.y + i, y);
    const Ints slab = SlabsAt(Read(cars.position.z + i)) + All(game.origin_slab);
    const Mask carried = OverCarryingSlab(work, Read(cars.position.x + i), slab);
    Write(work.carried + i, hn::VecFromMask(kInt, ForInts(carried)));
    // A push, or a staged state, can leave a grounded car with a height or a climb to lose.
    const Ints vertical = hn::BitCast(kInt, hn::Or(y, Read(cars.velocity.y + i)));
    steady |= BitsOf(Every(carried, Grounded(cars, i), Where(vertical == All(0)))) << i;
  }
  work.ceiling = kWideReach;
  return ((~steady & work.cars) | uint64_t{work.player_jumps}) != 0;
}

// Jumps, holds cars on the road or lets them fall, and lands them. Returns whether one has
// reached the sea.
HWY_INLINE bool SettleCars(Work& work) {
  Cars& cars = work.game->cars;
  Floats highest = All(0.0f);
  uint64_t sunk = 0;
  for (int i = 0; i < kMaxCars; i += kLanes) {
    const Mask grounded = Grounded(cars, i);
    const Mask carried = Where(hn::IsNegative(Read(work.carried + i)));
    const Mask jumps = hn::And(grounded, Where(Counting(i) < All(int32_t{work.player_jumps})));
    const Floats y_before = Read(cars.position.y + i);
    Floats y = y_before;
    Floats vy = hn::IfThenElse(jumps, All(kJumpSpeed), Read(cars.velocity.y + i));
    Fall(y, vy);
    const Mask held = hn::AndNot(jumps, hn::And(grounded, carried));
    const Mask lands = hn::AndNot(held, hn::And(carried, Meets(y_before, y, vy, 0)));
    const Floats loss = hn::IfThenElseZero(hn::And(lands, vy <= All(-kSoftestLanding)),
                                           hn::Min(All(-kLandingLoss) * vy, All(1.0f)));
    Write(cars.velocity.x + i, Read(cars.velocity.x + i) * (All(1.0f) - loss));
    Write(cars.velocity.z + i, Read(cars.velocity.z + i) * (All(1.0f) - loss));

    const Mask on_road = hn::Or(held, lands);
    y = hn::IfThenZeroElse(on_road, y);
    Write(cars.position.y + i, y);
    Write(cars.velocity.y + i, hn::IfThenZeroElse(on_road, vy));
    Write(cars.grounded + i, hn::IfThenElseZero(ForInts(on_road), All(1)));

    highest = hn::Max(highest, y);
    sunk |= BitsOf(y <= All(kSeaLevel)) << i;
  }
  work.ceiling = hn::ReduceMax(kFloat, highest) + kWideReach;
  return (sunk & work.cars) != 0;
}

// Notes where the cars are along the road. Returns whether a rival is beyond a horizon.
HWY_INLINE bool LocateCars(Work& work) {
  const Game& game = *work.game;
  Bits stretches = All(0U);
  uint64_t beyond = 0;
  for (int i = 0; i < kMaxCars; i += kLanes) {
    const Floats z = Read(game.cars.position.z + i);
    stretches = stretches | StretchBit(z - All(kWideReach)) | StretchBit(z + All(kWideReach));
    beyond |= BitsOf(hn::Abs(z - All(game.PlayerZ())) > All(kHorizon)) << i;
  }
  work.stretches_with_cars = UnionOf(stretches);
  return (beyond & work.cars) != 0;
}

// Whether any two cars are within reach of each other, seen from above.
HWY_INLINE bool CarsMayTouch(const Work& work) {
  Floats nearest = All(kCarReach * kCarReach);
  for (int i = 0; i < kMaxCars; i += kLanes) {
    for (int rotation = 1; rotation <= kMaxCars / 2; ++rotation) {
      const Floats dx = Read(work.ring_x + i) - Read(work.ring_x + i + rotation);
      const Floats dz = Read(work.ring_z + i) - Read(work.ring_z + i + rotation);
      nearest = hn::Min(nearest, dx * dx + dz * dz);
    }
  }
  return !hn::AllFalse(kFloat, nearest < All(kCarReach * kCarReach));
}

}  // namespace xworld::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // XWORLD_ENV_SIMD_CARS_INL_H_
