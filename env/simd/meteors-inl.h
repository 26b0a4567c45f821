// The meteors' part of a frame.

#if defined(XWORLD_ENV_SIMD_METEORS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef XWORLD_ENV_SIMD_METEORS_INL_H_
#undef XWORLD_ENV_SIMD_METEORS_INL_H_
#else
#define XWORLD_ENV_SIMD_METEORS_INL_H_
#endif

#include <bit>
#include <cstdint>

#include "env/simd/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace xworld::HWY_NAMESPACE {

// Moves and bounces one game's meteors. Lists those that landed and those low enough for a car to
// touch, and notes the lost ones.
HWY_INLINE void MoveMeteors(Tile& tile, int index) {
  Work& work = tile.work[index];
  Game& game = *work.game;
  Vec3Array<kMaxMeteors>& position = game.meteors.position;
  Vec3Array<kMaxMeteors>& velocity = game.meteors.velocity;
  const RoadLanes road(work);
  const Floats player_z = All(game.PlayerZ());
  const Floats damage_per_impact = All(DamagePerImpact(game));
  const Floats car_ceiling = All(work.highest_car + kMeteorReach + 1);  // 1 covers rounding
  const int count = game.meteor_count;
  int landed = tile.landed.count;
  int low = tile.low.count;
  uint64_t lost = 0;
  for (int i = 0; i < count; i += kLanes) {
    Floats x = Read(position.x + i);
    Floats y = Read(position.y + i);
    Floats z = Read(position.z + i);
    Write(work.start.meteors.x + i, x);
    Write(work.start.meteors.y + i, y);
    Write(work.start.meteors.z + i, z);
    const Floats vx = Read(velocity.x + i);
    const Floats vz = Read(velocity.z + i);
    Floats vy = Read(velocity.y + i);
    x = x + vx;
    z = z + vz;

    const Mask exists = Where(Counting(i) < All(count));
    const Ints slab = SlabsAt(z);
    const Mask lands = Every(exists, Fall(y, vy, kMeteorRadius), road.Carries(x, slab));
    const Floats impact = hn::Neg(vy);
    const Floats kept = hn::IfThenElse(lands, All(kMeteorKept), All(1.0f));
    y = hn::IfThenElse(lands, All(kMeteorRadius), y);
    Write(position.x + i, x);
    Write(position.y + i, y);
    Write(position.z + i, z);
    Write(velocity.x + i, vx * kept);
    Write(velocity.y + i, hn::IfThenElse(lands, All(kMeteorBounce) * impact, vy));
    Write(velocity.z + i, vz * kept);

    const int first_id = index * kMeteorStride + i;
    Write(tile.damage + first_id, damage_per_impact * impact);
    Write(tile.slab + first_id, slab);
    Append(Counting(first_id), lands, tile.landed.ids, landed);
    Append(Counting(first_id), hn::And(exists, y < car_ceiling), tile.low.ids, low);
    lost |= BitsOf(hn::Or(y <= All(kSeaLevel), player_z - z > All(kHorizon))) << i;
  }
  tile.landed.count = landed;
  tile.low.count = low;
  work.lost_meteors = lost & ((uint64_t{1} << count) - 1);
  work.suspect_meteors = 0;
  tile.lost_meteors |= GameSet{work.lost_meteors != 0} << index;
}

HWY_INLINE void DamageSlabs(Tile& tile) {
  for (int i = 0, count = tile.landed.count; i < count; ++i) {
    const auto id = static_cast<uint32_t>(tile.landed.ids[i]);
    Game& game = *tile.work[id / kMeteorStride].game;
    game.road.Damage(game.origin_slab + tile.slab[id], tile.damage[id]);
  }
}

// Suspects the low meteors that are within reach of a car, seen from above.
HWY_INLINE void SuspectMeteors(Tile& tile) {
  for (int i = 0, count = tile.low.count; i < count; ++i) {
    const auto id = static_cast<uint32_t>(tile.low.ids[i]);
    const uint32_t meteor = id % kMeteorStride;
    Work& work = tile.work[id / kMeteorStride];
    const Game& game = *work.game;
    for (int car = 0; car < kMaxCars; car += kLanes) {
      const Floats dx = Read(game.cars.position.x + car) - All(game.meteors.position.x[meteor]);
      const Floats dz = Read(game.cars.position.z + car) - All(game.meteors.position.z[meteor]);
      const Mask near = dx * dx + dz * dz < All(kMeteorReach * kMeteorReach);
      if (HWY_UNLIKELY(!hn::AllFalse(kFloat, near))) {
        work.suspect_meteors |= uint64_t{1} << meteor;
        tile.meteors_may_touch |= GameSet{1} << (id / kMeteorStride);
      }
    }
  }
}

// Closes the gaps that the meteors in `lost` leave, keeping the others in order.
HWY_INLINE void RemoveMeteors(Game& game, uint64_t lost) {
  Vec3Array<kMaxMeteors>& position = game.meteors.position;
  Vec3Array<kMaxMeteors>& velocity = game.meteors.velocity;
  int kept = 0;
  const int count = game.meteor_count;
  for (int i = 0; i < count; i += kLanes) {
    const Ints lane_bits = All(1) << hn::Iota(kInt, 0);
    const Mask stays = Where(hn::TestBit(All(static_cast<int32_t>(~lost >> i)), lane_bits));
    for (float* values : {position.x, position.y, position.z, velocity.x, velocity.y, velocity.z}) {
      Write(values + kept, hn::Compress(Read(values + i), stays));
    }
    kept += static_cast<int>(hn::CountTrue(kFloat, stays));
  }
  game.meteor_count = count - std::popcount(lost);
}

}  // namespace xworld::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // XWORLD_ENV_SIMD_METEORS_INL_H_
