#include "agents/dense.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "agents/dense.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace xworld::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Eight vectors of sums stay in registers while the inputs go by, and a group's weights stay in the
// nearest cache while the rows do.
void ApplyDense(const Dense& layer, const float* in, int in_stride, int rows, float* out) {
  const hn::CappedTag<float, Dense::Group::kSize> tag;
  constexpr ptrdiff_t kLanes = hn::MaxLanes(tag);
  constexpr ptrdiff_t kVectors = Dense::Group::kSize / kLanes;
  constexpr ptrdiff_t kRows = HWY_MAX(Dense::kRows / kVectors, 1);
  const ptrdiff_t width = layer.padded_outputs();
  const Dense::Group* weights = layer.weights.data();
  for (const Dense::Group& bias : layer.biases) {
    for (ptrdiff_t first = 0; first < rows; first += kRows) {
      hn::Vec<decltype(tag)> sums[kRows][kVectors];
      for (auto& row : sums) {
        for (int v = 0; v < kVectors; ++v) row[v] = hn::Load(tag, bias.values + v * kLanes);
      }
      for (ptrdiff_t i = 0; i < layer.inputs; ++i) {
        for (ptrdiff_t row = 0; row < kRows; ++row) {
          const auto input = hn::Set(tag, in[(first + row) * in_stride + i]);
          for (int v = 0; v < kVectors; ++v) {
            sums[row][v] += input * hn::Load(tag, weights[i].values + v * kLanes);
          }
        }
      }
      for (ptrdiff_t row = 0; row < kRows; ++row) {
        for (int v = 0; v < kVectors; ++v) {
          hn::StoreU(sums[row][v], tag, out + (first + row) * width + v * kLanes);
        }
      }
    }
    weights += layer.inputs;
    out += Dense::Group::kSize;
  }
}

}  // namespace
}  // namespace xworld::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace xworld {

HWY_EXPORT(ApplyDense);

Dense::Dense(std::span<const float> weight, std::span<const float> bias)
    : inputs(static_cast<int>(weight.size() / bias.size())),
      biases((bias.size() + Group::kSize - 1) / Group::kSize),
      weights(biases.size() * inputs) {
  for (size_t output = 0; output < bias.size(); ++output) {
    const size_t group = output / Group::kSize;
    biases[group].values[output % Group::kSize] = bias[output];
    for (int i = 0; i < inputs; ++i) {
      weights[group * inputs + i].values[output % Group::kSize] = weight[output * inputs + i];
    }
  }
}

void Dense::Apply(const float* in, int in_stride, int rows, float* out) const {
  HWY_DYNAMIC_DISPATCH(ApplyDense)(*this, in, in_stride, rows, out);
}

}  // namespace xworld
#endif  // HWY_ONCE
