#include "agents/onnx_agent.h"

#include <algorithm>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

#include "agents/decide.h"
#include "agents/onnx/worker.h"
#include "base/envelope.h"
#include "base/status.h"
#include "configs/config.h"
#include "env/rules/controls.h"

namespace xworld {
namespace {

constexpr int64_t kExchangeBytes = 16 << 20;  // Each side has a few copies.

int64_t WorkerBytes(std::string_view model, int threads) {
  return (192 << 20) + 5 * std::ssize(model) + int64_t{128 << 20} * threads;
}

class OnnxAgent final : public Agent {
 public:
  OnnxAgent(onnx::Load load, std::unique_ptr<onnx::Worker> worker)
      : load_(std::move(load)),
        signature_(worker->signature()),
        worker_(std::move(worker)),
        memories_(load_.spec(), signature_.memory_bytes()) {}

  Config::Observation Sees() const override {
    if (signature_.objects() > 0) return Config::OBJECTS;
    if (!signature_.sees_pixels()) return Config::STATE;
    return signature_.sees_state() ? Config::BOTH : Config::PIXELS;
  }

  int ObservationVersion() const override {
    return signature_.sees_state() ? signature_.observation_version()
                                   : load_.spec().config().observation_version();
  }

  int MaxObjects() const override {
    return signature_.objects() > 0 ? signature_.objects() : kMaxObjects;
  }

  std::string Fingerprint() const override { return OnnxFingerprint(load_.model()); }

  Memories* memories() override { return memories_.bytes() > 0 ? &memories_ : nullptr; }

  void Peek(const Engine& engine, Engine::Slots slots, int player) override {
    engine_ = &engine;
    slots_.assign(slots.begin(), slots.end());
    player_ = player;
  }

  absl::Status Act(const Timestep& seen, float temperature, Moves& moves) override {
    Decider decider(seen, load_.spec().config().action() == Config::DISCRETE, temperature, moves);
    const size_t row_bytes = seen.RowBytes(Timestep::Id::state) +
                             seen.RowBytes(Timestep::Id::pixels) +
                             seen.RowBytes(Timestep::Id::objects) + memories_.bytes();
    const int at_once = std::max(static_cast<int>(kExchangeBytes / row_bytes), 1);
    std::vector<float> outputs;
    for (int first = 0; first < seen.rows(); first += at_once) {
      XW_RETURN_IF_ERROR(Run(seen, first, std::min(at_once, seen.rows() - first), outputs));
      for (size_t i = 0, row = first; i < outputs.size(); i += signature_.outputs(), ++row) {
        if (signature_.gives_probabilities()) {
          decider.DecideByProbabilities(static_cast<ptrdiff_t>(row), &outputs[i]);
        } else if (signature_.outputs() > 1) {
          decider.Decide(static_cast<ptrdiff_t>(row), &outputs[i]);
        } else {
          XW_RETURN_IF_ERROR(CheckRange("the model's action", outputs[i], 0, kDiscreteActions - 1));
          const auto action = static_cast<int32_t>(outputs[i]);
          std::memcpy(&moves.actions[row * sizeof(action)], &action, sizeof(action));
        }
      }
    }
    return decider.status();
  }

 private:
  absl::Status Run(const Timestep& seen, int first, int rows, std::vector<float>& outputs) {
    const auto rows_of = [&](Timestep::Id id) {
      const Timestep::Column& column = seen.columns()[static_cast<int>(id)];
      return std::string_view(column.data() + first * column.row_bytes, rows * column.row_bytes);
    };
    onnx::Run run;
    run.set_rows(rows);
    if (signature_.sees_state()) run.set_state(rows_of(Timestep::Id::state));
    if (signature_.sees_pixels()) run.set_pixels(rows_of(Timestep::Id::pixels));
    run.set_objects(rows_of(Timestep::Id::objects));
    run.set_mask(rows_of(Timestep::Id::mask));
    const size_t bytes = memories_.bytes();
    for (int row = first; bytes > 0 && row < first + rows; ++row) {
      memories_.Recall(*engine_, slots_[row], player_, *run.mutable_memory());
    }
    // Only a worker that has answered is put back.
    std::unique_ptr<onnx::Worker> worker = std::move(worker_);
    if (worker == nullptr) {
      XW_ASSIGN_OR_RETURN(worker, onnx::Worker::Start(load_));
      if (worker->signature().SerializeAsString() != signature_.SerializeAsString()) {
        return Invalid("the model's output has changed its shape");
      }
    }
    XW_ASSIGN_OR_RETURN(const onnx::Reply reply, worker->Call(run));
    worker_ = std::move(worker);
    for (int row = first; bytes > 0 && row < first + rows; ++row) {
      memories_.Keep(*engine_, slots_[row], player_, &run.memory()[(row - first) * bytes],
                     &reply.memory()[(row - first) * bytes]);
    }
    outputs.resize(reply.outputs().size() / sizeof(float));
    std::memcpy(outputs.data(), reply.outputs().data(), reply.outputs().size());
    return absl::OkStatus();
  }

  const onnx::Load load_;
  const onnx::Signature signature_;
  std::unique_ptr<onnx::Worker> worker_;
  Memories memories_;
  // These say whose memory each row has.
  const Engine* engine_ = nullptr;
  std::vector<int32_t> slots_;
  int player_ = 0;
};

}  // namespace

std::string OnnxFingerprint(std::string_view model) {
  return absl::StrCat(absl::Hex(Checksum(model)));
}

int64_t OnnxAgentBytes(std::string_view model, int threads) {
  return WorkerBytes(model, threads) + 2 * std::ssize(model) + 4 * kExchangeBytes;
}

absl::StatusOr<std::unique_ptr<Agent>> MakeOnnxAgent(std::string_view model, const v1::Spec& spec,
                                                     int threads) {
  onnx::Load load;
  load.set_model(model);
  const Config seen =
      ReadAs(spec.config(), HasPixels(spec.config().observation()) ? Config::BOTH : Config::STATE);
  *load.mutable_spec() = MakeSpec(seen, spec.num_envs(), spec.autoreset());
  load.set_threads(threads);
  load.set_max_bytes(WorkerBytes(model, threads));
  XW_ASSIGN_OR_RETURN(std::unique_ptr<onnx::Worker> worker, onnx::Worker::Start(load));
  return std::make_unique<OnnxAgent>(std::move(load), std::move(worker));
}

}  // namespace xworld
