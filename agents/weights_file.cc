#include "agents/weights_file.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "agents/weights.pb.h"
#include "base/bounded_parse.h"
#include "base/status.h"
#include "env/batch/timestep.h"
#include "env/observation/observation.h"
#include "env/rules/controls.h"

namespace xworld {
namespace {

constexpr int kMaxLayers = 64;
constexpr int kMaxWidth = 4096;

absl::Status ReadFloats(std::string_view name, const std::string& bytes, std::span<float> values) {
  if (bytes.size() != values.size_bytes()) {
    return Invalid(name, " has ", bytes.size(), " bytes instead of ", values.size_bytes());
  }
  std::memcpy(values.data(), bytes.data(), bytes.size());
  if (std::ranges::all_of(values, [](float value) { return std::isfinite(value); })) {
    return absl::OkStatus();
  }
  return Invalid(name, " holds a value that is not finite");
}

absl::Status AddLayer(const v1::Weights::Layer& stored, int inputs, Perceptron& perceptron) {
  if (stored.inputs() != inputs) {
    return Invalid("it takes ", stored.inputs(), " values but gets ", inputs);
  }
  XW_RETURN_IF_ERROR(CheckRange("outputs", stored.outputs(), 1, kMaxWidth));
  Perceptron::Layer& layer = perceptron.layers.emplace_back(inputs, stored.outputs());
  XW_RETURN_IF_ERROR(ReadFloats("weight", stored.weight(), layer.weight));
  return ReadFloats("bias", stored.bias(), layer.bias);
}

}  // namespace

absl::StatusOr<WeightsFile> ReadWeights(std::string_view file) {
  XW_ASSIGN_OR_RETURN(const std::string_view payload, Unwrap(kWeightsFormat, file));
  v1::Weights stored;
  XW_RETURN_IF_ERROR(ParseBounded(payload, payload.size() + (1 << 20), stored));
  const v1::Config& config = stored.config();
  XW_RETURN_IF_ERROR(CheckRange("the weights' observation_version", config.observation_version(), 0,
                                obs::kVersions - 1));
  XW_RETURN_IF_ERROR(CheckRange("the number of layers", stored.layers_size(), 1, kMaxLayers));
  if (!v1::Weights::Activation_IsValid(stored.activation())) {
    return Invalid("activation ", stored.activation(), " is unknown");
  }
  WeightsFile weights = {.config = config,
                         .perceptron = {.activation = static_cast<Activation>(stored.activation())},
                         .fingerprint = absl::StrCat(absl::Hex(Checksum(payload)))};
  int width = obs::Size(config.observation_version());
  for (int i = 0; i < stored.layers_size(); width = stored.layers(i++).outputs()) {
    XW_RETURN_IF_ERROR(
        Within(absl::StrCat("layer ", i), AddLayer(stored.layers(i), width, weights.perceptron)));
  }
  const int needed =
      config.action() == v1::Config::DISCRETE ? kDiscreteActions : kContinuousActionSize;
  if (width != needed) return Invalid("the last layer has ", width, " outputs instead of ", needed);
  return weights;
}

std::string WriteWeights(const v1::Config& config, const Perceptron& perceptron) {
  v1::Weights stored;
  *stored.mutable_config() = config;
  stored.set_activation(static_cast<v1::Weights::Activation>(perceptron.activation));
  for (const Perceptron::Layer& layer : perceptron.layers) {
    v1::Weights::Layer& out = *stored.add_layers();
    out.set_inputs(layer.inputs);
    out.set_outputs(layer.outputs());
    out.set_weight(AsBytes(layer.weight));
    out.set_bias(AsBytes(layer.bias));
  }
  return Wrap(kWeightsFormat, stored.SerializeAsString());
}

}  // namespace xworld
