// A multilayer perceptron as plain numbers, as a weights file holds it.

#ifndef XWORLD_AGENTS_PERCEPTRON_H_
#define XWORLD_AGENTS_PERCEPTRON_H_

#include <vector>

#include "agents/matrix.h"

namespace xworld {

struct Perceptron {
  struct Layer {
    Layer(int input_count, int outputs)
        : inputs(input_count), weight(size_t{1} * inputs * outputs), bias(outputs) {}

    int outputs() const { return static_cast<int>(bias.size()); }
    float* Row(ptrdiff_t output) { return &weight[output * inputs]; }
    const float* Row(ptrdiff_t output) const { return &weight[output * inputs]; }

    int inputs;
    std::vector<float> weight;  // It has a row of inputs for each output.
    std::vector<float> bias;
  };

  std::vector<Layer> layers;
  Activation activation = Activation::kRelu;  // It follows each layer but the last.
};

}  // namespace xworld

#endif  // XWORLD_AGENTS_PERCEPTRON_H_
