// The road's part of a frame. Each game has its own Road, so here vectors run along one.

#if defined(XWORLD_ENV_SIMD_ROAD_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef XWORLD_ENV_SIMD_ROAD_INL_H_
#undef XWORLD_ENV_SIMD_ROAD_INL_H_
#else
#define XWORLD_ENV_SIMD_ROAD_INL_H_
#endif

#include <cstddef>
#include <cstdint>

#include "env/simd/work-inl.h"

HWY_BEFORE_NAMESPACE();
namespace xworld::HWY_NAMESPACE {

// Ages the broken slabs. Returns a bit for each cell whose slab has fallen.
HWY_INLINE uint64_t AgeSlabs(Road& road) {
  const hn::CappedTag<uint8_t, Road::kCells> bytes;
  uint64_t fallen = 0;
  for (size_t cell = 0; cell < Road::kCells; cell += hn::MaxLanes(bytes)) {
    auto age = hn::LoadU(bytes, road.age + cell);
    age = hn::SaturatedAdd(age, hn::Min(age, hn::Set(bytes, 1)));
    hn::StoreU(age, bytes, road.age + cell);
    // The top bit is then set from the first age that does not carry.
    const auto shifted = hn::SaturatedAdd(age, hn::Set(bytes, 127 - Road::kLastCarryingAge));
    const hn::RebindToSigned<decltype(bytes)> signs;
    fallen |= hn::BitsFromMask(signs, hn::IsNegative(hn::BitCast(signs, shifted))) << cell;
  }
  return fallen;
}

// Lets the window follow the leader, ages the slabs, and notes which carry.
HWY_INLINE void MoveRoads(Block& block, Part in, Work& work) {
  const Ints start =
      in(block.origin_slab) - SlabsAt(All(kSlabLength / 2) - work.leader_z) - All(kWindowSlabs / 2);
  const Ints moved = start - in(block.window_start);
  ForEach(in.Lanes(Where(hn::Or(moved<All(0), moved> All(1)))) & work.playing,
          [&](int lane) HWY_ATTR {
            Lane game = block[lane];
            MoveWindow(game, work.leader[lane]);
          });
  in.Write(block.window_start, start);
  // The slab before the window is all that the usual move forgets, which is harmless without one.
  alignas(kCacheLine) Row<int32_t> left_behind;
  in.Write(left_behind, (start - All(1)) & All(Road::kCells - 1));
  Fence();
#pragma GCC unroll 8
  for (ptrdiff_t lane = in.at; lane < in.at + kLanes; ++lane) {
    work.fallen[lane] = AgeSlabs(block.road[lane]);
    block.road[lane].Forget(left_behind[lane]);
  }
}

inline constexpr int kFloatsPerRoad = sizeof(Road) / sizeof(float);

// Where the damage of a slab of the window is, counted in floats from that of the block's first
// cell.
HWY_INLINE Ints DamageOffsets(const Block& block, Part in, Ints slab) {
  const Ints lanes = hn::Iota(kInt, 0) + All(static_cast<int32_t>(in.at));
  return lanes * All(kFloatsPerRoad) + ((slab + in(block.window_start)) & All(Road::kCells - 1));
}

// Resting meteors strike on every frame, so this is many blows, of which few break anything.
HWY_INLINE void DamageSlabs(Block& block, Work& work) {
  const size_t count = work.landed;
  auto* first_cell =
      reinterpret_cast<float*>(reinterpret_cast<char*>(block.road) + offsetof(Road, damage));
  alignas(kCacheLine) float earlier[kMostBlows];
  hn::StoreU(hn::Iota(kInt, 0), kInt, work.struck + count);
  hn::StoreU(All(-0.0f), kFloat, work.blows + count);
  for (size_t first = 0; first < count; first += kLanes) {
#pragma GCC unroll 16
    for (size_t i = first; i < first + kLanes; ++i) {
      float& damage = first_cell[static_cast<uint32_t>(work.struck[i])];
      earlier[i] = damage;
      damage = earlier[i] + work.blows[i];
    }
  }
  for (size_t first = 0; first < count; first += kLanes) {
    const Floats before = hn::Load(kFloat, earlier + first);
    const Floats after = before + hn::LoadU(kFloat, work.blows + first);
    const Floats bar =
        hn::IfThenElse(before > All(kDurability), All(kStrongDurability), All(kDurability));
    ForEach(hn::BitsFromMask(kFloat, hn::And(before <= bar, after > bar)), [&](int i) HWY_ATTR {
      const int lane = work.struck[first + i] / kFloatsPerRoad;
      const int32_t start = block.window_start[lane];
      block.road[lane].Damage(start + Road::Cell(work.struck[first + i] % kFloatsPerRoad - start),
                              0);
    });
  }
}

}  // namespace xworld::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // XWORLD_ENV_SIMD_ROAD_INL_H_
