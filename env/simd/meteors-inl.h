// The meteors' part of a frame.

#if defined(XWORLD_ENV_SIMD_METEORS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef XWORLD_ENV_SIMD_METEORS_INL_H_
#undef XWORLD_ENV_SIMD_METEORS_INL_H_
#else
#define XWORLD_ENV_SIMD_METEORS_INL_H_
#endif

#include <algorithm>
#include <bit>
#include <cstdint>

#include "env/simd/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace xworld::HWY_NAMESPACE {

HWY_INLINE Mask Lost(Floats y, Floats z, Floats player_z) {
  return hn::Or(y <= All(kSeaLevel), player_z - z > All(kHorizon));
}

// Moves every meteor, and lists those that may meet the road and those that a car may touch.
HWY_INLINE void MoveMeteors(Tile& tile) {
  int landing = 0;
  int low = 0;
  GameSet lost_meteors = 0;
  for (int index = 0, games = tile.count; index < games; ++index) {
    Work& work = tile.work[index];
    Game& game = *work.game;
    Vec3Array<kMaxMeteors>& position = game.meteors.position;
    Vec3Array<kMaxMeteors>& velocity = game.meteors.velocity;
    const Floats player_z = All(game.PlayerZ());
    const Floats ceiling = All(work.highest_car) + All(kMeteorReach + 1);  // 1 covers rounding.
    Mask lost = hn::MaskFalse(kFloat);
    for (int i = 0, count = game.meteor_count; i < count; i += kLanes) {
      Floats x = Read(position.x + i);
      Floats y = Read(position.y + i);
      Floats z = Read(position.z + i);
      Floats vy = Read(velocity.y + i);
      Write(work.start.meteors.x + i, x);
      Write(work.start.meteors.y + i, y);
      Write(work.start.meteors.z + i, z);
      x = x + Read(velocity.x + i);
      z = z + Read(velocity.z + i);
      const Mask meets = hn::And(Fall(y, vy, kMeteorRadius), hn::Abs(x) <= All(kRoadHalfWidth));
      Write(position.x + i, x);
      Write(position.y + i, y);
      Write(position.z + i, z);
      Write(velocity.y + i, vy);

      AppendIds(index * kMeteorStride + i, meets, tile.landing.ids, landing);
      AppendIds(index * kMeteorStride + i, y < ceiling, tile.low.ids, low);
      lost = hn::Or(lost, Lost(y, z, player_z));
    }
    lost_meteors |= GameSet{!hn::AllFalse(kFloat, lost)} << index;
    work.suspect_meteors = 0;
  }
  tile.landing.count = landing;
  tile.low.count = low;
  tile.lost_meteors = lost_meteors;
}

HWY_INLINE void BounceMeteors(Tile& tile) {
  for (int i = 0, count = tile.landing.count; i < count; ++i) {
    const uint32_t id = tile.landing.ids[i];
    const int meteor = static_cast<int>(id % kMeteorStride);
    const Work& work = tile.work[id / kMeteorStride];
    Game& game = *work.game;
    const int32_t slab = game.origin_slab + SlabUnder(game.meteors.position.z[meteor]);
    const uint32_t bit = std::min(static_cast<uint32_t>(slab - game.window_start), 63U);
    if ((work.carrying >> bit & 1) != 0) BounceMeteor(game, meteor, slab);
  }
}

// Suspects the low meteors that are within reach of a car, seen from above.
HWY_INLINE void SuspectMeteors(Tile& tile) {
  tile.meteors_may_touch = 0;
  for (int i = 0, count = tile.low.count; i < count; ++i) {
    const uint32_t id = tile.low.ids[i];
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
