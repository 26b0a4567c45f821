#include "agents/registry.h"

#include <algorithm>
#include <filesystem>
#include <memory>
#include <span>
#include <string>

#include "absl/strings/str_join.h"
#include "agents/network.h"
#include "agents/onnx/model.h"
#include "agents/onnx_agent.h"
#include "agents/planner.h"
#include "agents/scripted.h"
#include "agents/weights_file.h"
#include "base/file.h"
#include "base/status.h"
#include "env/observation/observation.h"
#include "env/rules/controls.h"
#include "env/rules/random.h"

namespace xworld {
namespace {

// Its dice are the episode's seed and frame, so an episode plays the same in any slot.
class RandomAgent final : public DiscreteAgent {
 public:
  using DiscreteAgent::DiscreteAgent;

 private:
  void Choose(const Timestep& seen, std::span<int32_t> choices) override {
    for (size_t row = 0; row < choices.size(); ++row) {
      const uint64_t bits =
          RandomBits(seen.episode_seed()[row], Purpose::kDriver, seen.frame()[row]);
      choices[row] = static_cast<int32_t>(bits % kDiscreteActions);
    }
  }
};

class ThrottleAgent final : public DiscreteAgent {
 public:
  using DiscreteAgent::DiscreteAgent;

 private:
  void Choose(const Timestep& /*seen*/, std::span<int32_t> choices) override {
    std::ranges::fill(choices, DiscreteAction(0, 1));
  }
};

class ScriptedAgent final : public DiscreteAgent {
 public:
  explicit ScriptedAgent(const v1::Spec& spec)
      : DiscreteAgent(spec), frame_skip_(spec.config().frame_skip()) {}

  int ObservationVersion() const override { return 0; }

 private:
  void Choose(const Timestep& seen, std::span<int32_t> choices) override {
    for (size_t row = 0; row < choices.size(); ++row) {
      choices[row] = ScriptedAction(seen.state() + row * obs::kSize, frame_skip_);
    }
  }

  int frame_skip_;
};

constexpr unsigned char kTrainedWeights[] = {
#include "agents/trained.inc"
};

constexpr unsigned char kRacerWeights[] = {
#include "agents/racer.inc"
};

using Made = absl::StatusOr<std::unique_ptr<Agent>>;

template <typename Simple>
Made Make(const v1::Spec& spec, ThreadPool& /*pool*/) {
  return std::make_unique<Simple>(spec);
}

struct BuiltIn {
  std::string_view name;
  // An agent has one of these two.
  Made (*make)(const v1::Spec&, ThreadPool&) = nullptr;
  std::span<const unsigned char> weights;
};

constexpr BuiltIn kBuiltIn[] = {
    {.name = "random", .make = Make<RandomAgent>},
    {.name = "throttle", .make = Make<ThrottleAgent>},
    {.name = "scripted", .make = Make<ScriptedAgent>},
    {.name = "trained", .weights = kTrainedWeights},
    {.name = "racer", .weights = kRacerWeights},
    {.name = "planner", .make = MakePlanner},
};

}  // namespace

std::string AgentNames() {
  return absl::StrJoin(kBuiltIn, ", ",
                       [](std::string* out, const BuiltIn& agent) { out->append(agent.name); });
}

bool IsBuiltInAgent(const std::string& name) {
  return std::ranges::count(kBuiltIn, name, &BuiltIn::name) > 0;
}

bool RanInClient(const std::string& name, std::string_view fingerprint) {
  return fingerprint == (IsBuiltInAgent(name) ? kNamesakeFingerprint : "");
}

absl::StatusOr<std::unique_ptr<Agent>> MakeBuiltInAgent(const std::string& name,
                                                        const v1::Spec& spec, ThreadPool& pool) {
  const BuiltIn* found = std::ranges::find(kBuiltIn, name, &BuiltIn::name);
  if (found == std::end(kBuiltIn)) {
    return Invalid("unknown agent '", name.substr(0, 200), "'; the built-in ones are ",
                   AgentNames());
  }
  if (found->make != nullptr) return found->make(spec, pool);
  return Within(name, MakeNetworkAgent(AsBytes(found->weights), spec, pool));
}

std::string_view BuiltInWeights(std::string_view name) {
  const BuiltIn* found = std::ranges::find(kBuiltIn, name, &BuiltIn::name);
  return found == std::end(kBuiltIn) || found->weights.empty() ? "" : AsBytes(found->weights);
}

std::string FingerprintOf(std::string_view file) {
  if (IsOnnx(file)) return OnnxFingerprint(file);
  return ReadWeights(file).value_or(WeightsFile()).fingerprint;
}

absl::StatusOr<std::string> ReadWithItsData(const std::string& path) {
  absl::StatusOr<std::string> file = ReadFile(path, kMaxAgentMebibytes);
  if (file.ok() && IsOnnx(*file)) file = WithItsData(*std::move(file), path, kMaxAgentMebibytes);
  return Within(path, std::move(file));
}

absl::StatusOr<std::optional<std::string>> ReadAgentFile(const std::string& name) {
  std::error_code ignored;
  const bool is_path = name.find_first_of("./") != std::string::npos ||
                       std::filesystem::is_regular_file(name, ignored);
  if (!is_path || IsBuiltInAgent(name)) return std::nullopt;
  return ReadWithItsData(name);
}

}  // namespace xworld
