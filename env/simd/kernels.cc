// Highway compiles this file once for each target, and with it the kernels that it includes.

#include "env/simd/kernels.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "env/observation/observation.h"
#include "env/observation/reference.h"
#include "env/rules/reference.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "env/simd/kernels.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep

#include "env/simd/frame-inl.h"
#include "env/simd/observe-inl.h"
#include "hwy/highway.h"

#if HWY_ONCE
namespace xworld {

std::vector<Kernels> SimdKernels() {
  std::vector<std::pair<int64_t, Kernels>> targets;
#define XW_ADD_TARGET(TARGET, NAMESPACE)                                                         \
  if ((HWY_SUPPORTED_TARGETS & (TARGET)) != 0) {                                                 \
    targets.push_back({TARGET, {hwy::TargetName(TARGET), NAMESPACE::Play, NAMESPACE::Observe}}); \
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
  return {
      .name = "reference",
      .play =
          [](std::span<const Turn> turns, int frames) {
            for (const Turn& turn : turns) {
              for (int i = 0; i < frames && !turn.game->Ended(); ++i) {
                reference::PlayFrame(*turn.game, turn.controls);
              }
            }
          },
      .observe =
          [](std::span<const Game* const> games, float* out) {
            for (const Game* game : games) {
              reference::Observe(*game, std::exchange(out, out + obs::kSize));
            }
          },
  };
}

}  // namespace xworld
#endif  // HWY_ONCE
