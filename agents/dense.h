// One fully connected layer, in SIMD.

#ifndef XWORLD_AGENTS_DENSE_H_
#define XWORLD_AGENTS_DENSE_H_

#include <span>
#include <vector>

namespace xworld {

// Each output is summed in the order of the inputs, without fused operations, so it has the same
// bits in any row and on any SIMD target.
struct Dense {
  static constexpr int kRows = 8;  // Rows are computed in whole multiples of this.

  // A value for each of some outputs. The last outputs are padded with zeros.
  struct alignas(64) Group {
    static constexpr int kSize = 16;
    float values[kSize];
  };

  // `weight` has a row of inputs for each bias.
  Dense(std::span<const float> weight, std::span<const float> bias);

  int padded_outputs() const { return Group::kSize * static_cast<int>(biases.size()); }

  // The rows of `in` are `in_stride` apart, and those of `out` are `padded_outputs()` apart.
  void Apply(const float* in, int in_stride, int rows, float* out) const;

  int inputs;
  std::vector<Group> biases;
  std::vector<Group> weights;  // For each group of outputs, every input's.
};

}  // namespace xworld

#endif  // XWORLD_AGENTS_DENSE_H_
