// One fully connected layer, in SIMD.

#ifndef XWORLD_AGENTS_DENSE_H_
#define XWORLD_AGENTS_DENSE_H_

#include <vector>

namespace xworld {

// Each output is summed in the order of the inputs, without fused operations, so it has the same
// bits in any row and on any SIMD target.
struct Dense {
  static constexpr int kRows = 4;          // Computed at once.
  static constexpr int kOutputGroup = 32;  // Outputs are padded with zeros to a multiple of this.

  // `in` has kRows rows, `in_stride` apart. `out` gets kRows rows of `padded_outputs`.
  void Apply(const float* in, int in_stride, float* out) const;

  int inputs;
  int padded_outputs;
  std::vector<float> weights;  // `inputs` rows of `padded_outputs`.
  std::vector<float> biases;
};

}  // namespace xworld

#endif  // XWORLD_AGENTS_DENSE_H_
