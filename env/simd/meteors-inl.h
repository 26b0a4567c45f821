// The meteors' part of a frame. A row holds each game's n-th oldest meteor, or a parked entry.

#if defined(XWORLD_ENV_SIMD_METEORS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef XWORLD_ENV_SIMD_METEORS_INL_H_
#undef XWORLD_ENV_SIMD_METEORS_INL_H_
#else
#define XWORLD_ENV_SIMD_METEORS_INL_H_
#endif

#include <array>
#include <bit>
#include <cstdint>

#include "env/simd/road-inl.h"

HWY_BEFORE_NAMESPACE();
namespace xworld::HWY_NAMESPACE {

// The rows that the games in `lanes` use.
HWY_INLINE int MeteorRows(const Block& block, Part in, Mask lanes) {
  return hn::ReduceMax(kInt, hn::IfThenElseZero(ForInts(lanes), in(block.meteor_count)));
}

// Sets the bit that stands for meteor `m` in some lanes.
HWY_INLINE void SetMeteorBit(Bits& meteors, ptrdiff_t m, Mask lanes) {
  static constexpr auto kBitOf = [] {
    std::array<uint32_t, kMaxMeteors> bits;
    for (int i = 0; i < kMaxMeteors; ++i) bits[i] = 1U << i % 32;
    return bits;
  }();
  meteors = meteors | hn::IfThenElseZero(hn::RebindMask(kBits, lanes), All(kBitOf[m]));
}

// Moves and bounces the meteors. Lists their blows, those near a car, and those that are lost.
HWY_INLINE void MoveMeteors(Block& block, Part in, Work& work, const CarryingSlabs& road) {
  const Floats leader_z = work.leader_z;
  const Mask playing = Where(work.present > All(0));
  const Floats ceiling = hn::IfThenElse(playing, work.ceiling, All(-1e30f));
  const Floats damage_per_vy = hn::Neg(in(block.cached.damage_per_impact));
  const Gravity gravity(block, in);
  Prefetcher upcoming = work.upcoming;
  size_t landed = 0;
  Bits suspects = All(0U);
  Bits lost = All(0U);
  for (ptrdiff_t m = 0, rows = MeteorRows(block, in, playing); m < rows; ++m) {
    Vec3Row& position = block.meteors[m].position;
    Vec3Row& velocity = block.meteors[m].velocity;
    const Floats x = in(position.x) + in(velocity.x);
    const Floats z = in(position.z) + in(velocity.z);
    Floats y = in(position.y);
    Floats vy = in(velocity.y);
    gravity.Fall(y, vy);
    if (Any(y < ceiling)) {
      upcoming.More();
      const Ints slab = road.SlabsUnder(z);
      const Mask bounces =
          hn::And(Meets(in(position.y), y, vy, kMeteorRadius), road.Carry(x, slab));
      const Ints spots = Spots(x, z);
      Ints nearest = SquaredDistance(spots, work.spots[0]);
#pragma GCC unroll 8
      for (int i = 1; i < kMaxCars; ++i) {
        nearest = hn::Min(nearest, SquaredDistance(spots, work.spots[i]));
      }
      if (const Mask near = hn::And(y < ceiling, MayBeWithin(nearest, kMeteorReach));
          HWY_UNLIKELY(Any(near))) {
        SetMeteorBit(suspects, m, near);
        in.Write(work.meteor_starts[m].x, in(position.x));
        in.Write(work.meteor_starts[m].y, in(position.y));
        in.Write(work.meteor_starts[m].z, in(position.z));
      }

      // CompressStore() would be an instruction that takes AMD's Zen 4 over a hundred cycles.
      hn::StoreU(hn::Compress(DamageOffsets(block, in, slab), ForInts(bounces)), kInt,
                 work.struck + landed);
      hn::StoreU(hn::Compress(damage_per_vy * vy, bounces), kFloat, work.blows + landed);
      landed += hn::CountTrue(kFloat, bounces);
      const Floats kept = hn::IfThenElse(bounces, All(kMeteorKept), All(1.0f));
      in.Write(velocity.x, in(velocity.x) * kept);
      in.Write(velocity.z, in(velocity.z) * kept);
      y = hn::IfThenElse(bounces, All(kMeteorRadius), y);
      vy = hn::IfThenElse(bounces, All(-kMeteorBounce) * vy, vy);
      SetMeteorBit(lost, m, y <= All(kSeaLevel));
    }
    in.Write(position.x, x);
    in.Write(position.y, y);
    in.Write(position.z, z);
    in.Write(velocity.y, vy);
    SetMeteorBit(lost, m, leader_z - z > All(kHorizon));
  }
  work.upcoming = upcoming;
  work.landed = static_cast<int>(landed);
  hn::StoreU(suspects, kBits, work.suspect_meteors + in.at);
  hn::StoreU(lost, kBits, work.lost_meteors + in.at);
  work.meteors_may_touch = in.Lanes(hn::RebindMask(kFloat, suspects != All(0U))) & work.playing;
  work.may_lose_meteors = in.Lanes(hn::RebindMask(kFloat, lost != All(0U))) & work.playing;
}

// The meteors that bits of the Work's rows stand for.
HWY_INLINE uint64_t MeteorsIn(uint32_t bits, const Lane& game) {
  return (uint64_t{bits} << 32 | bits) & ((uint64_t{1} << game.meteor_count) - 1);
}

HWY_INLINE void ParkLostMeteors(Block& block, const Work& work) {
  ForEach(work.may_lose_meteors, [&](int lane) HWY_ATTR {
    Lane game = block[lane];
    for (uint64_t rest = MeteorsIn(work.lost_meteors[lane], game); rest != 0; rest &= rest - 1) {
      ParkIfLost(game, work.leader[lane], std::countr_zero(rest));
    }
    ++block.gaps[lane];
  });
}

// Closes the first gap of each game that plays, if enough of them have one to be worth it.
HWY_INLINE void CloseSomeGaps(Block& block, Part in, const Work& work) {
  const hn::Rebind<uint8_t, IntTag> bytes;
  const Ints gaps = hn::PromoteTo(kInt, hn::LoadU(bytes, block.gaps + in.at));
  const Mask playing = Where(work.present > All(0));
  if (hn::ReduceMax(kInt, hn::IfThenElseZero(ForInts(playing), gaps)) < 3) return;
  const Ints count = hn::IfThenElseZero(ForInts(playing), in(block.meteor_count));
  const int rows = hn::ReduceMax(kInt, count);
  const Floats parked = All(Meteors::kParked);
  Mask moving = hn::MaskFalse(kFloat);
  for (int m = 0; m < rows; ++m) {
    MeteorRow& row = block.meteors[m];
    moving = hn::Or(moving, hn::And(in(row.position.y) == parked, Where(count > All(m))));
    const auto move_up = [&](Row<float>& to, const Row<float>& from) HWY_ATTR {
      const Floats chosen = hn::IfThenElse(moving, in(from), in(to));
      Fence();
      in.Write(to, chosen);
    };
    if (m + 1 == kMaxMeteors) {
      in.Write(row.position.y, hn::IfThenElse(moving, parked, in(row.position.y)));
      in.Write(row.position.z, hn::IfThenElse(moving, parked, in(row.position.z)));
      break;
    }
    const MeteorRow& next = block.meteors[m + 1];
    move_up(row.position.x, next.position.x);
    move_up(row.position.y, next.position.y);
    move_up(row.position.z, next.position.z);
    move_up(row.velocity.x, next.velocity.x);
    move_up(row.velocity.y, next.velocity.y);
    move_up(row.velocity.z, next.velocity.z);
  }
  in.Write(block.meteor_count,
           in(block.meteor_count) - hn::IfThenElseZero(ForInts(moving), All(1)));
  const Ints left = hn::IfThenElseZero(ForInts(moving), gaps - All(1));
  hn::StoreU(hn::DemoteTo(bytes, hn::IfThenElse(ForInts(playing), left, gaps)), bytes,
             block.gaps + in.at);
}

}  // namespace xworld::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // XWORLD_ENV_SIMD_METEORS_INL_H_
