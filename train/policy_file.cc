#include "train/policy_file.h"

#include <algorithm>
#include <cmath>

#include "env/rules/controls.h"

namespace xworld {
namespace {

using learner::Outputs;
using enum learner::Output;

constexpr std::array kContinuousOutputs = {kSide, learner::kPedalMean, kJump, kBoost};

// Adds a multiple of one layer's output to another's.
void AddOutput(float factor, const Perceptron::Layer& from, int source, Perceptron::Layer& to,
               int target) {
  for (int i = 0; i < from.inputs; ++i) to.Row(target)[i] += factor * from.Row(source)[i];
  to.bias[target] += factor * from.bias[source];
}

// Says how much of each of the learner's outputs goes into a discrete action's score.
Outputs PartsOf(int action) {
  const Controls controls = DiscreteControls(action);
  Outputs parts = {};
  parts[kTurn] = std::abs(controls.Steer());
  parts[kSide] = controls.Steer();
  parts[kBrake] = static_cast<float>(controls.pedal < 0);
  parts[kCoast] = static_cast<float>(controls.pedal == 0);
  parts[kJump] = static_cast<float>(controls.jump);
  parts[kBoost] = static_cast<float>(controls.boost);
  return parts;
}

bool AreClose(std::span<const float> first, std::span<const float> second) {
  return std::ranges::equal(
      first, second, [](float a, float b) { return std::abs(a - b) <= 1e-3f * (1 + std::abs(a)); });
}

}  // namespace

std::string PolicyFile(const v1::Config& config, Perceptron network) {
  const Perceptron::Layer& head = network.layers.back();
  const bool discrete = config.action() == v1::Config::DISCRETE;
  Perceptron::Layer actions(head.inputs, discrete ? kDiscreteActions : kContinuousActionSize);
  for (int action = 0; action < actions.outputs(); ++action) {
    Outputs parts = {};
    discrete ? void(parts = PartsOf(action)) : void(parts[kContinuousOutputs[action]] = 1);
    for (int output = 0; output < kOutputCount; ++output) {
      if (parts[output] != 0) AddOutput(parts[output], head, output, actions, action);
    }
  }
  network.layers.back() = std::move(actions);
  return WriteWeights(config, network);
}

Perceptron NetworkOf(const WeightsFile& file) {
  const Perceptron::Layer& actions = file.perceptron.layers.back();
  Perceptron::Layer head(actions.inputs, kOutputCount);
  const auto add_change = [&](float factor, int from, int to, int output) {
    AddOutput(factor, actions, to, head, output);
    AddOutput(-factor, actions, from, head, output);
  };
  if (file.config.action() == v1::Config::DISCRETE) {
    constexpr int kOn = DiscreteAction(0, 1);
    add_change(0.5f, kOn, DiscreteAction(-1, 1), kTurn);
    add_change(0.5f, kOn, DiscreteAction(1, 1), kTurn);
    add_change(0.5f, DiscreteAction(-1, 1), DiscreteAction(1, 1), kSide);
    add_change(1, kOn, DiscreteAction(0, -1), kBrake);
    add_change(1, kOn, DiscreteAction(0, 0), kCoast);
    add_change(1, kOn, DiscreteAction(0, 1, /*jump=*/true), kJump);
    add_change(1, kOn, DiscreteAction(0, 1, /*jump=*/false, /*boost=*/true), kBoost);
  } else {
    for (int i = 0; i < kContinuousActionSize; ++i) {
      AddOutput(1, actions, i, head, kContinuousOutputs[i]);
    }
  }
  Perceptron network = file.perceptron;
  network.layers.back() = std::move(head);
  return network;
}

learner::Shape ShapeOf(const WeightsFile& file) {
  const Perceptron network = NetworkOf(file);
  learner::Shape shape = {.observation_version = file.config.observation_version(),
                          .activation = network.activation};
  for (size_t l = 1; l < network.layers.size(); ++l) {
    shape.hidden.push_back(network.layers[l].inputs);
  }
  shape.mirror = std::ranges::all_of(shape.hidden, [](int width) { return width % 2 == 0; });
  if (!shape.mirror) return shape;
  learner::Network mirrored(shape, {}, 0);
  mirrored.Import(network);
  shape.mirror = std::ranges::equal(
      mirrored.Export().layers, network.layers, [](const auto& a, const auto& b) {
        return AreClose(a.weight, b.weight) && AreClose(a.bias, b.bias);
      });
  return shape;
}

}  // namespace xworld
