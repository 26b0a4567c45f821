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

HWY_INLINE Mask Lost(Floats y, Floats z, Floats player_z) {
  return hn::Or(y <= All(kSeaLevel), player_z - z > All(kHorizon));
}

// Moves every meteor, and lists the vectors of them that hold one low enough to meet anything.
HWY_INLINE void MoveMeteors(Tile& tile) {
  int low = 0;
  GameSet lost = 0;
  for (int index = 0, games = tile.count; index < games; ++index) {
    Work& work = tile.work[index];
    Game& game = *work.game;
    Vec3Array<kMaxMeteors>& position = game.meteors.position;
    Vec3Array<kMaxMeteors>& velocity = game.meteors.velocity;
    const Floats ceiling = All(work.ceiling);
    Floats lowest = All(0.0f);
    Floats rearmost = All(game.PlayerZ());
    for (int i = 0, count = game.meteor_count; i < count; i += kLanes) {
      const Floats x = Read(position.x + i);
      Floats y = Read(position.y + i);
      Floats z = Read(position.z + i);
      Floats vy = Read(velocity.y + i);
      Write(work.start.meteors.x + i, x);
      Write(work.start.meteors.y + i, y);
      Write(work.start.meteors.z + i, z);
      z = z + Read(velocity.z + i);
      Fall(y, vy);
      Write(position.x + i, x + Read(velocity.x + i));
      Write(position.y + i, y);
      Write(position.z + i, z);
      Write(velocity.y + i, vy);

      tile.low.ids[low] = static_cast<uint16_t>(index * kMeteorStride + i);
      low += int{!hn::AllFalse(kFloat, y < ceiling)};
      lowest = hn::Min(lowest, y);
      rearmost = hn::Min(rearmost, z);
    }
    lost |= GameSet{!hn::AllFalse(kFloat, Lost(lowest, rearmost, All(game.PlayerZ())))} << index;
    work.suspect_meteors = 0;
  }
  tile.low.count = low;
  tile.lost_meteors = lost;
}

// Bounces the meteors that meet the road, and lists their blows and the meteors near a car.
HWY_INLINE void BounceMeteors(Tile& tile) {
  int landed = 0;
  int near = 0;
  for (int entry = 0, count = tile.low.count; entry < count; ++entry) {
    const uint32_t id = tile.low.ids[entry];
    const uint32_t i = id % kMeteorStride;
    const Work& work = tile.work[id / kMeteorStride];
    Vec3Array<kMaxMeteors>& position = work.game->meteors.position;
    Vec3Array<kMaxMeteors>& velocity = work.game->meteors.velocity;
    const Floats y = Read(position.y + i);
    const Floats z = Read(position.z + i);
    const Floats vy = Read(velocity.y + i);
    const Ints slab = SlabsAt(z) + All(work.game->origin_slab);
    const Mask bounces = hn::And(Meets(Read(work.start.meteors.y + i), y, vy, kMeteorRadius),
                                 OverCarryingSlab(work, Read(position.x + i), slab));
    const Floats kept = hn::IfThenElse(bounces, All(kMeteorKept), All(1.0f));
    Write(velocity.x + i, Read(velocity.x + i) * kept);
    Write(velocity.z + i, Read(velocity.z + i) * kept);
    Write(position.y + i, hn::IfThenElse(bounces, All(kMeteorRadius), y));
    Write(velocity.y + i, hn::IfThenElse(bounces, All(-kMeteorBounce) * vy, vy));
    Write(tile.struck_slab + id, slab);
    Write(tile.blow + id, All(-work.damage_per_impact) * vy);
    AppendIds(id, bounces, tile.landed.ids, landed);

    const auto by_a_car = hn::TestBit(All(work.stretches_with_cars), StretchBit(z));
    AppendIds(id, hn::And(y < All(work.ceiling), hn::RebindMask(kFloat, by_a_car)), tile.near.ids,
              near);
  }
  tile.landed.count = landed;
  tile.near.count = near;
}

HWY_INLINE void DamageSlabs(Tile& tile) {
  for (int i = 0, count = tile.landed.count; i < count; ++i) {
    const uint32_t id = tile.landed.ids[i];
    tile.games[id / kMeteorStride]->road.Damage(tile.struck_slab[id], tile.blow[id]);
  }
}

// Suspects the meteors that are within reach of a car, seen from above.
HWY_INLINE void SuspectMeteors(Tile& tile) {
  tile.meteors_may_touch = 0;
  for (int i = 0, count = tile.near.count; i < count; ++i) {
    const uint32_t id = tile.near.ids[i];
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

// The twin of RemoveLostMeteors().
HWY_INLINE void CompactMeteors(Game& game) {
  Vec3Array<kMaxMeteors>& position = game.meteors.position;
  Vec3Array<kMaxMeteors>& velocity = game.meteors.velocity;
  const int count = game.meteor_count;
  int kept = 0;
  int i = 0;
  for (; i < count; i += kLanes) {
    for (uint64_t sunk = BitsOf(Read(position.y + i) <= All(kSeaLevel)); sunk != 0;
         sunk &= sunk - 1) {
      NoteSplash(game, position.Get(i + std::countr_zero(sunk)));
    }
    const Mask stays =
        hn::Not(Lost(Read(position.y + i), Read(position.z + i), All(game.PlayerZ())));
    for (float* values : {position.x, position.y, position.z, velocity.x, velocity.y, velocity.z}) {
      Write(values + kept, hn::Compress(Read(values + i), stays));
    }
    kept += static_cast<int>(hn::CountTrue(kFloat, stays));
  }
  game.meteor_count = count - (i - kept);
  for (; kept < i; ++kept) game.meteors.Park(kept);
}

}  // namespace xworld::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // XWORLD_ENV_SIMD_METEORS_INL_H_
