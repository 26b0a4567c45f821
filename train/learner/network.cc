#include "train/learner/network.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "env/observation/observation.h"

namespace xworld::learner {
namespace {

struct Basis {
  std::vector<Input> even;
  std::vector<Input> odd;
};

void AddPair(int first, int second, float weight, Basis& basis) {
  basis.even.push_back({first, second, weight, weight});
  basis.odd.push_back({first, second, weight, -weight});
}

Basis ObservationBasis(const Shape& shape) {
  Basis basis;
  for (int i = 0; const obs::Element& element : obs::Elements(shape.observation_version)) {
    if (!shape.mirror || element.twin == i) {
      (shape.mirror && element.odd ? basis.odd : basis.even).push_back({i, i, 1, 0});
    } else if (element.twin > i) {
      AddPair(i, element.twin, std::numbers::sqrt2_v<float> / 2, basis);
    }
    ++i;
  }
  return basis;
}

Basis HiddenBasis(int width, bool mirror) {
  Basis basis;
  for (int i = 0; i < (mirror ? width / 2 : width); ++i) {
    mirror ? AddPair(i, width / 2 + i, 0.5f, basis) : basis.even.push_back({i, i, 1, 0});
  }
  return basis;
}

// Turns each even output and its odd one into their pair of neurons, or those back.
void SumAndDifference(Perceptron::Layer& layer, float factor) {
  for (std::vector<float>* values : {&layer.weight, &layer.bias}) {
    const size_t half = values->size() / 2;
    for (size_t i = 0; i < half; ++i) {
      const float a = (*values)[i];
      const float b = (*values)[half + i];
      (*values)[i] = (a + b) * factor;
      (*values)[half + i] = (a - b) * factor;
    }
  }
}

Rows<float> RowsOf(std::vector<Lanes>& values, int first) { return {values[first].data(), kTile}; }
Rows<const float> ConstRowsOf(const std::vector<Lanes>& values, int first) {
  return {values[first].data(), kTile};
}

}  // namespace

Network::Network(const Shape& shape, const Outputs& initial_outputs, uint64_t seed)
    : activation_(shape.activation), mirror_(shape.mirror) {
  LayOut(shape);
  Randomise(initial_outputs, seed);
}

void Network::LayOut(const Shape& shape) {
  int size = 0;
  for (size_t l = 0; l <= shape.hidden.size(); ++l) {
    const Basis basis =
        l == 0 ? ObservationBasis(shape) : HiddenBasis(shape.hidden[l - 1], mirror_);
    const bool hidden = l < shape.hidden.size();
    const int outputs = hidden ? shape.hidden[l] : kOutputCount;
    const int odd_outputs = hidden ? outputs / 2 : kOutputCount - kSide;
    const int even_outputs = mirror_ ? outputs - odd_outputs : outputs;
    const auto even = static_cast<int>(basis.even.size());
    const auto odd = static_cast<int>(basis.odd.size());
    Layer layer = {.inputs = basis.even, .outputs = outputs};
    layer.inputs.insert(layer.inputs.end(), basis.odd.begin(), basis.odd.end());
    layer.blocks.push_back({0, even, 0, even_outputs});
    if (mirror_) layer.blocks.push_back({even, odd, even_outputs, odd_outputs});
    for (Block& block : layer.blocks) block.start = std::exchange(size, size + block.size());
    layers_.push_back(std::move(layer));
  }
  for (Layer& layer : layers_) {
    layer.bias_start = std::exchange(size, size + layer.blocks[0].outputs);
  }
  parameters_.resize(size);
}

void Network::Randomise(const Outputs& initial_outputs, uint64_t seed) {
  const auto fill = [&](int start, int count, size_t inputs) {
    const float limit = 1 / std::sqrt(static_cast<float>(inputs));
    for (int i = start; i < start + count; ++i) {
      parameters_[i] = Uniform(seed, Purpose::kExploration, i, -limit, limit);
    }
  };
  for (const Layer& layer : layers_) {
    for (const Block& block : layer.blocks) {
      fill(block.start, block.size(), IsHidden(layer) ? block.inputs : layer.inputs.size());
    }
    fill(layer.bias_start, layer.blocks[0].outputs, layer.inputs.size());
  }
  const Layer& head = layers_.back();
  std::copy_n(initial_outputs.begin(), head.blocks[0].outputs, &parameters_[head.bias_start]);
}

std::vector<Block> Network::HiddenBlocks() const {
  std::vector<Block> blocks;
  for (const Layer& layer : layers_) {
    if (IsHidden(layer)) blocks.insert(blocks.end(), layer.blocks.begin(), layer.blocks.end());
  }
  return blocks;
}

const Lanes* Network::Forward(std::span<const float* const> observations, Pass& pass) const {
  pass.observed.resize(Padded(observation_size()));
  pass.values.resize(layers_.size() + 1);
  pass.values[0].resize(observation_size());
  Transpose(observations, observation_size(), RowsOf(pass.observed, 0));
  kernels_.combine(layers_[0].inputs, pass.observed.data(), pass.values[0].data());
  for (size_t l = 0; l < layers_.size(); ++l) {
    const Layer& layer = layers_[l];
    std::vector<Lanes>& out = pass.values[l + 1];
    out.resize(layer.outputs);
    for (int n = 0; n < layer.outputs; ++n) {
      out[n].fill(n < layer.blocks[0].outputs ? parameters_[layer.bias_start + n] : 0);
    }
    for (const Block& block : layer.blocks) {
      AddProduct({&parameters_[block.start], 1, block.outputs},
                 ConstRowsOf(pass.values[l], block.first_input), RowsOf(out, block.first_output),
                 {block.outputs, kTile, block.inputs});
    }
    if (IsHidden(layer)) kernels_.activate(activation_, mirror_, out);
  }
  return pass.values.back().data();
}

void Network::Backward(Pass& pass, std::span<float> gradient) const {
  static constexpr float kOne = 1;
  std::vector<const float*> rows;
  for (size_t l = layers_.size(); l-- > 0; pass.gradient.swap(pass.earlier_gradient)) {
    const Layer& layer = layers_[l];
    if (IsHidden(layer)) {
      kernels_.deactivate(activation_, mirror_, pass.values[l + 1], pass.gradient.data());
    }
    // A weight's gradient is a sum over the samples, so for that a row must be a sample.
    const int stride = Padded(layer.outputs);
    rows.resize(layer.outputs);
    for (int n = 0; n < layer.outputs; ++n) rows[n] = pass.gradient[n].data();
    pass.transposed.resize(std::max<size_t>(pass.transposed.size(), stride));
    float* const by_sample = pass.transposed[0].data();
    Transpose(rows, kTile, {by_sample, stride});

    AddProduct({&kOne, 0, 0}, {by_sample, stride}, {&gradient[layer.bias_start], 0},
               {1, layer.blocks[0].outputs, kTile});
    if (l > 0) pass.earlier_gradient.assign(layer.inputs.size(), {});
    for (const Block& block : layer.blocks) {
      AddProduct({pass.values[l][block.first_input].data(), kTile},
                 {by_sample + block.first_output, stride}, {&gradient[block.start], block.outputs},
                 {block.inputs, block.outputs, kTile});
      if (l == 0) continue;
      AddProduct({&parameters_[block.start], block.outputs},
                 ConstRowsOf(pass.gradient, block.first_output),
                 RowsOf(pass.earlier_gradient, block.first_input),
                 {block.inputs, kTile, block.outputs});
    }
  }
}

Perceptron Network::Export() const {
  Perceptron plain = {.activation = activation_};
  for (const Layer& layer : layers_) {
    Perceptron::Layer out(static_cast<int>(layer.inputs.size()), layer.outputs);
    std::copy_n(&parameters_[layer.bias_start], layer.blocks[0].outputs, out.bias.begin());
    for (const Block& block : layer.blocks) {
      for (int at = 0; at < block.size(); ++at) {
        const Input& input = layer.inputs[block.first_input + at / block.outputs];
        const int output = block.first_output + at % block.outputs;
        const float weight = parameters_[block.start + at] * input.scale;
        out.Row(output)[input.first] += weight * input.first_weight;
        out.Row(output)[input.second] += weight * input.second_weight;
        out.bias[output] -= weight * input.mean;
      }
    }
    if (mirror_ && IsHidden(layer)) SumAndDifference(out, 1);
    plain.layers.push_back(std::move(out));
  }
  return plain;
}

void Network::Import(const Perceptron& plain) {
  for (size_t l = 0; l < layers_.size(); ++l) {
    const Layer& layer = layers_[l];
    Perceptron::Layer in = plain.layers[l];
    if (mirror_ && IsHidden(layer)) SumAndDifference(in, 0.5f);
    for (const Block& block : layer.blocks) {
      for (int at = 0; at < block.size(); ++at) {
        const auto& [first, second, first_weight, second_weight, mean, scale] =
            layer.inputs[block.first_input + at / block.outputs];
        const int output = block.first_output + at % block.outputs;
        const float weight =
            (first_weight * in.Row(output)[first] + second_weight * in.Row(output)[second]) /
            (first_weight * first_weight + second_weight * second_weight);
        parameters_[block.start + at] = weight / scale;
        in.bias[output] += weight * mean;
      }
    }
    std::copy_n(in.bias.begin(), layer.blocks[0].outputs, &parameters_[layer.bias_start]);
  }
}

}  // namespace xworld::learner
