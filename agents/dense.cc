#include "agents/dense.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "agents/dense.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace xworld::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Two vectors of outputs for each row stay in registers while the inputs go by.
void ApplyDense(const Dense& layer, const float* in, int in_stride, float* out) {
  const hn::CappedTag<float, Dense::kOutputGroup / 2> tag;
  constexpr ptrdiff_t kLanes = hn::MaxLanes(tag);
  const ptrdiff_t width = layer.padded_outputs;
  for (ptrdiff_t first = 0; first < width; first += 2 * kLanes) {
    hn::Vec<decltype(tag)> sums[Dense::kRows][2];
    for (auto& row : sums) {
      for (int half = 0; half < 2; ++half) {
        row[half] = hn::LoadU(tag, &layer.biases[first + half * kLanes]);
      }
    }
    for (ptrdiff_t i = 0; i < layer.inputs; ++i) {
      for (ptrdiff_t row = 0; row < Dense::kRows; ++row) {
        const auto input = hn::Set(tag, in[row * in_stride + i]);
        for (int half = 0; half < 2; ++half) {
          sums[row][half] +=
              input * hn::LoadU(tag, &layer.weights[i * width + first + half * kLanes]);
        }
      }
    }
    for (ptrdiff_t row = 0; row < Dense::kRows; ++row) {
      for (int half = 0; half < 2; ++half) {
        hn::StoreU(sums[row][half], tag, out + row * width + first + half * kLanes);
      }
    }
  }
}

}  // namespace
}  // namespace xworld::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace xworld {

HWY_EXPORT(ApplyDense);

void Dense::Apply(const float* in, int in_stride, float* out) const {
  HWY_DYNAMIC_DISPATCH(ApplyDense)(*this, in, in_stride, out);
}

}  // namespace xworld
#endif  // HWY_ONCE
