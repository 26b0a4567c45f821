// Takes one tile through the learner's network and loss, for gradient_test.py to compare with
// PyTorch. Usage: gradient_probe [continuous] [mirror] [tanh]. It reads the parameters, the
// observations and the samples as float32, and writes the outputs and the gradient likewise.

#include <algorithm>
#include <iostream>
#include <span>
#include <string_view>
#include <vector>

#include "train/learner/network.h"

namespace xworld::learner {
namespace {

template <typename T>
void Read(std::span<T> values) {
  std::cin.read(reinterpret_cast<char*>(values.data()), std::ssize(values) * ptrdiff_t{sizeof(T)});
}

template <typename T>
void Write(std::span<T> values) {
  std::cout.write(reinterpret_cast<const char*>(values.data()),
                  std::ssize(values) * ptrdiff_t{sizeof(T)});
}

int Probe(std::span<char*> words) {
  const auto has = [&](std::string_view word) { return std::ranges::count(words, word) > 0; };
  Network network({1, {40, 18}, has("tanh") ? Activation::kTanh : Activation::kRelu, has("mirror")},
                  {}, 0);
  std::vector<float> observations(size_t{kTile} * network.observation_size());
  Samples samples;
  LossWeights weights;
  Read(network.parameters());
  Read(std::span(observations));
  Read(std::span(&samples, 1));
  Read(std::span(&weights, 1));
  if (!std::cin || std::cin.peek() != EOF) return 1;

  std::array<const float*, kTile> rows;
  for (size_t i = 0; i < kTile; ++i) rows[i] = &observations[i * network.observation_size()];
  Network::Pass pass = {.gradient = std::vector<Lanes>(kOutputCount)};
  const Lanes* outputs = network.Forward(rows, pass);
  LossTotals totals = {};
  ChosenTileKernels().differentiate(has("continuous"), outputs, samples, weights,
                                    pass.gradient.data(), totals);
  std::vector<float> gradient(network.parameter_count());
  network.Backward(pass, gradient);
  Write(std::span(outputs, kOutputCount));
  Write(std::span(&totals.entropy, 1));
  Write(std::span(gradient));
  return 0;
}

}  // namespace
}  // namespace xworld::learner

int main(int argc, char** argv) { return xworld::learner::Probe({argv, argv + argc}); }
