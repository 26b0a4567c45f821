#include "env/simd/swap_games.h"

#include <algorithm>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "env/simd/swap_games.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep

#include "env/simd/lanes-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace xworld::HWY_NAMESPACE {
namespace {

int LanesOfPart() { return kLanes; }

void SwapGamesIn(Block& block, LaneSet lanes, Block& other, LaneSet others_lanes) {
  const Part here = {std::countr_zero(lanes) & -kLanes, block.players};
  const Part there = {std::countr_zero(others_lanes) & -kLanes, block.players};
  const Mask leaving = here.MaskOf(lanes);
  const Mask coming = there.MaskOf(others_lanes);
  Row<int32_t> sources_there = {};
  Row<int32_t> sources_here = {};
  int meteors = 0;
  ForEach(lanes, [&](int lane) HWY_ATTR {
    const int partner = std::countr_zero(others_lanes);
    others_lanes &= others_lanes - 1;
    sources_there[lane] = partner % kLanes;
    sources_here[partner] = lane % kLanes;
    meteors = std::max({meteors, block.meteor_count[lane], other.meteor_count[partner]});
    block.SwapAllButBodies(lane, other, partner);
  });
  const auto from_there = hn::IndicesFromVec(kFloat, here(sources_there));
  const auto from_here = hn::IndicesFromVec(kFloat, there(sources_here));
  const auto swap_rows = [&](void* first, void* others_first, size_t bytes) HWY_ATTR {
    auto* mine = static_cast<Row<float>*>(first);
    auto* theirs = static_cast<Row<float>*>(others_first);
    for (size_t i = 0; i < bytes / sizeof(*mine); ++i) {
      const Floats left = here(mine[i]);
      const Floats came = hn::TableLookupLanes(there(theirs[i]), from_there);
      here.Write(mine[i], hn::IfThenElse(leaving, came, left));
      // The two parts may be the same, so this one is read again.
      there.Write(theirs[i],
                  hn::IfThenElse(coming, hn::TableLookupLanes(left, from_here), there(theirs[i])));
    }
  };
  swap_rows(block.cars, other.cars, sizeof(block.cars));
  swap_rows(block.meteors, other.meteors, meteors * sizeof(MeteorRow));
}

}  // namespace
}  // namespace xworld::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace xworld {

HWY_EXPORT(LanesOfPart);
HWY_EXPORT(SwapGamesIn);

int PartLanes() { return HWY_DYNAMIC_DISPATCH(LanesOfPart)(); }

void SwapGames(Block& block, LaneSet lanes, Block& other, LaneSet others_lanes) {
  HWY_DYNAMIC_DISPATCH(SwapGamesIn)(block, lanes, other, others_lanes);
}

}  // namespace xworld
#endif  // HWY_ONCE
