// Highway compiles this file once for each target, and with it the kernels that it includes.

#include "env/simd/kernels.h"

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "env/observation/reference.h"
#include "env/rules/reference.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "env/simd/kernels.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep

#include "env/simd/frame-inl.h"
#include "env/simd/objects-inl.h"
#include "env/simd/observe-inl.h"
#include "hwy/highway.h"

#if HWY_ONCE
namespace xworld {

std::vector<Kernels> SimdKernels() {
  std::vector<std::pair<int64_t, Kernels>> targets;
#define XW_ADD_TARGET(TARGET, NAMESPACE)                                              \
  if ((HWY_SUPPORTED_TARGETS & (TARGET)) != 0) {                                      \
    targets.push_back({TARGET,                                                        \
                       {hwy::TargetName(TARGET), NAMESPACE::Play, NAMESPACE::Observe, \
                        NAMESPACE::ObserveObjects}});                                 \
  }
  HWY_VISIT_TARGETS(XW_ADD_TARGET)
#undef XW_ADD_TARGET
  // Highway gives better targets lower bits.
  std::ranges::sort(targets, {}, &std::pair<int64_t, Kernels>::first);
  std::vector<Kernels> kernels;
  kernels.reserve(targets.size());
  for (const auto& target : targets) kernels.push_back(target.second);
  return kernels;
}

Kernels ReferenceKernels() {
  const auto play = [](Block& block, const Orders& orders, int frames, const Block& /*upcoming*/) {
    ForEach(orders.playing, [&](int lane) {
      Game game = block.Get(lane);
      AllControls controls;
      for (int p = 0; p < block.players; ++p) controls[p] = orders.controls[p][lane];
      std::array<Terms, kMaxPlayers> counted = {};
      for (int i = 0; i < frames && !game.Ended(); ++i) {
        reference::PlayFrame(game, controls, orders.counted != nullptr ? counted.data() : nullptr);
      }
      for (int p = 0; orders.counted != nullptr && p < block.players; ++p) {
        for (int term = 0; term < kTermCount; ++term) {
          orders.counted[p][term][lane] = counted[p][term];
        }
      }
      block.Put(lane, game);
    });
  };
  const auto observe = [](const Block& block, int player, LaneSet lanes, const Row<float*>& out,
                          int version) {
    ForEach(lanes,
            [&](int lane) { reference::Observe(block.Get(lane), player, out[lane], version); });
  };
  const auto observe_objects = [](const Block& block, int player, LaneSet lanes, int most,
                                  const Row<float*>& objects, const Row<bool*>& masks) {
    ForEach(lanes, [&](int lane) {
      reference::ObserveObjects(block.Get(lane), player, most, objects[lane], masks[lane]);
    });
  };
  return {"reference", play, observe, observe_objects};
}

}  // namespace xworld
#endif  // HWY_ONCE
