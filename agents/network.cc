#include "agents/network.h"

#include <algorithm>
#include <string>
#include <vector>

#include "agents/decide.h"
#include "agents/matrix.h"
#include "agents/weights_file.h"
#include "base/status.h"

namespace xworld {
namespace {

constexpr int kRowsAtOnce = 32;

// A layer with a row of weights for each input, so that a vector runs across its outputs.
struct Dense {
  explicit Dense(const Perceptron::Layer& layer)
      : inputs(layer.inputs), width(Padded(layer.outputs())), values(width * (inputs + size_t{1})) {
    for (int output = 0; output < layer.outputs(); ++output) {
      values[output] = layer.bias[output];
      for (ptrdiff_t i = 0; i < inputs; ++i) {
        values[(i + 1) * width + output] = layer.Row(output)[i];
      }
    }
  }

  void Apply(Rows<const float> in, int rows, float* out) const {
    for (ptrdiff_t row = 0; row < rows; ++row) std::copy_n(values.data(), width, out + row * width);
    AddProduct({in.data, in.stride}, {&values[width], width}, {out, width}, {rows, width, inputs});
  }

  int inputs;
  int width;
  AlignedFloats values;  // The first row has the biases.
};

class NetworkAgent final : public Agent {
 public:
  NetworkAgent(const WeightsFile& file, ThreadPool& pool)
      : layers_(file.perceptron.layers.begin(), file.perceptron.layers.end()),
        activation_(file.perceptron.activation),
        fingerprint_(file.fingerprint),
        version_(file.config.observation_version()),
        discrete_(file.config.action() == v1::Config::DISCRETE),
        widest_(std::ranges::max_element(layers_, {}, &Dense::width)->width),
        pool_(pool) {}

  int ObservationVersion() const override { return version_; }
  std::string Fingerprint() const override { return fingerprint_; }

  absl::Status Act(const Timestep& seen, float temperature, Moves& moves) override {
    Decider decider(seen, discrete_, temperature, moves);
    const Rows<const float> state = {seen.state(), layers_[0].inputs};
    pool_.For(seen.rows(), kRowsAtOnce, [&](int begin, int end) {
      const Rows<const float> outputs = Forward({state[begin], state.stride}, end - begin);
      for (int row = begin; row < end; ++row) decider.Decide(row, outputs[row - begin]);
    });
    return decider.status();
  }

 private:
  Rows<const float> Forward(Rows<const float> values, int rows) const {
    thread_local AlignedFloats out, in;
    for (const Dense& layer : layers_) {
      out.resize(std::max(out.size(), size_t{kRowsAtOnce} * widest_));
      layer.Apply(values, rows, out.data());
      if (&layer != &layers_.back()) {
        Activate(activation_, {out.data(), size_t{1} * rows * layer.width});
      }
      values = {out.data(), layer.width};
      out.swap(in);
    }
    return values;
  }

  std::vector<Dense> layers_;
  Activation activation_;
  std::string fingerprint_;
  int version_;
  bool discrete_;
  int widest_;
  ThreadPool& pool_;
};

absl::Status CheckFits(const v1::Config& made, const v1::Config& batch) {
  const auto misfit = [](std::string_view key, const auto& theirs, const auto& ours) {
    return Invalid("the weights were made for ", key, " ", theirs, ", but the config has ", ours);
  };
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
  XW_ASSIGN_OR_RETURN(const WeightsFile weights, ReadWeights(file));
  XW_RETURN_IF_ERROR(CheckFits(weights.config, spec.config()));
  return std::make_unique<NetworkAgent>(weights, pool);
}

}  // namespace xworld
