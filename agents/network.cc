#include "agents/network.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

#include "agents/decide.h"
#include "agents/dense.h"
#include "agents/weights.pb.h"
#include "base/bounded_parse.h"
#include "base/envelope.h"
#include "base/status.h"
#include "base/thread_pool.h"
#include "env/observation/observation.h"
#include "env/rules/controls.h"

namespace xworld {
namespace {

constexpr int kMaxLayers = 64;
constexpr int kMaxWidth = 4096;
constexpr int kRowsAtOnce = 4 * Dense::kRows;

class NetworkAgent final : public Agent {
 public:
  NetworkAgent(std::vector<Dense> layers, const v1::Weights& weights, const v1::Spec& spec,
               uint32_t checksum, ThreadPool& pool)
      : layers_(std::move(layers)),
        checksum_(checksum),
        version_(weights.config().observation_version()),
        tanh_(weights.activation() == v1::Weights::TANH),
        discrete_(spec.config().action() == v1::Config::DISCRETE),
        pool_(pool) {
    for (const Dense& layer : layers_) widest_ = std::max(widest_, layer.padded_outputs());
  }

  int ObservationVersion() const override { return version_; }
  std::string Fingerprint() const override { return absl::StrCat(absl::Hex(checksum_)); }

  absl::Status Act(const Timestep& seen, float temperature, Moves& moves) override {
    Decider decider(seen, discrete_, temperature, moves);
    pool_.For(seen.rows(), kRowsAtOnce, [&](int begin, int end) {
      thread_local std::vector<float> values, scratch;
      values.resize(size_t{kRowsAtOnce} * widest_);
      scratch.resize(values.size());
      const ptrdiff_t rows = end - begin;
      const ptrdiff_t size = obs::Size(version_);
      const auto rest = std::copy_n(seen.state() + begin * size, rows * size, values.begin());
      std::fill_n(rest, (kRowsAtOnce - rows) * size, 0.0f);
      const int stride = Forward(end - begin, values, scratch);
      for (ptrdiff_t row = 0; row < rows; ++row) decider.Decide(begin + row, &values[row * stride]);
    });
    return decider.status();
  }

 private:
  // Turns rows of observations into rows of outputs, and returns their stride.
  int Forward(int rows, std::vector<float>& values, std::vector<float>& scratch) const {
    int stride = obs::Size(version_);
    for (const Dense& layer : layers_) {
      layer.Apply(values.data(), stride, rows, scratch.data());
      values.swap(scratch);
      stride = layer.padded_outputs();
      if (&layer == &layers_.back()) break;
      const auto end = values.begin() + ptrdiff_t{rows} * stride;
      if (tanh_) {
        std::transform(values.begin(), end, values.begin(), [](float x) { return std::tanh(x); });
      } else {
        std::transform(values.begin(), end, values.begin(),
                       [](float x) { return std::max(x, 0.0f); });
      }
    }
    return stride;
  }

  std::vector<Dense> layers_;
  uint32_t checksum_;
  int version_;
  bool tanh_;
  bool discrete_;
  ThreadPool& pool_;
  int widest_ = obs::kSize;
};

absl::StatusOr<std::vector<float>> ReadFloats(std::string_view name, const std::string& bytes,
                                              size_t count) {
  if (bytes.size() != count * sizeof(float)) {
    return Invalid(name, " has ", bytes.size(), " bytes instead of ", count * sizeof(float));
  }
  std::vector<float> values(count);
  std::memcpy(values.data(), bytes.data(), bytes.size());
  if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); })) {
    return Invalid(name, " holds a value that is not finite");
  }
  return values;
}

absl::StatusOr<Dense> ReadLayer(const v1::Weights::Layer& layer, int inputs) {
  if (layer.inputs() != inputs) {
    return Invalid("it takes ", layer.inputs(), " values but gets ", inputs);
  }
  XW_RETURN_IF_ERROR(CheckRange("outputs", layer.outputs(), 1, kMaxWidth));
  const size_t outputs = layer.outputs();
  XW_ASSIGN_OR_RETURN(const std::vector<float> weight,
                      ReadFloats("weight", layer.weight(), outputs * inputs));
  XW_ASSIGN_OR_RETURN(const std::vector<float> bias, ReadFloats("bias", layer.bias(), outputs));
  return Dense(weight, bias);
}

absl::Status CheckFits(const v1::Config& made, const v1::Config& batch) {
  const auto misfit = [](std::string_view key, const auto& theirs, const auto& ours) {
    return Invalid("the weights were made for ", key, " ", theirs, ", but the config has ", ours);
  };
  XW_RETURN_IF_ERROR(CheckRange("the weights' observation_version", made.observation_version(), 0,
                                obs::kVersions - 1));
  if (made.action() != batch.action()) {
    return misfit("action", v1::Config::Action_Name(made.action()),
                  v1::Config::Action_Name(batch.action()));
  }
  if (made.frame_skip() != batch.frame_skip()) {
    return misfit("frame_skip", made.frame_skip(), batch.frame_skip());
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::unique_ptr<Agent>> MakeNetworkAgent(std::string_view file, const v1::Spec& spec,
                                                        ThreadPool& pool) {
  XW_ASSIGN_OR_RETURN(const std::string_view payload, Unwrap(kWeightsFormat, file));
  v1::Weights weights;
  XW_RETURN_IF_ERROR(ParseBounded(payload, payload.size() + (1 << 20), weights));
  XW_RETURN_IF_ERROR(CheckFits(weights.config(), spec.config()));
  XW_RETURN_IF_ERROR(CheckRange("the number of layers", weights.layers_size(), 1, kMaxLayers));
  if (!v1::Weights::Activation_IsValid(weights.activation())) {
    return Invalid("activation ", weights.activation(), " is unknown");
  }
  std::vector<Dense> layers;
  int width = obs::Size(weights.config().observation_version());
  for (const v1::Weights::Layer& layer : weights.layers()) {
    absl::StatusOr<Dense> dense = ReadLayer(layer, width);
    XW_RETURN_IF_ERROR(Within(absl::StrCat("layer ", layers.size()), dense.status()));
    layers.push_back(*std::move(dense));
    width = layer.outputs();
  }
  const int needed =
      spec.config().action() == v1::Config::DISCRETE ? kDiscreteActions : kContinuousActionSize;
  if (width != needed) return Invalid("the last layer has ", width, " outputs instead of ", needed);
  return std::make_unique<NetworkAgent>(std::move(layers), weights, spec, Checksum(payload), pool);
}

}  // namespace xworld
