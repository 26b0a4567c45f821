#include "agents/registry.h"

#include <memory>
#include <span>
#include <string>

#include "agents/scripted.h"
#include "configs/status.h"
#include "env/controls.h"
#include "env/observation.h"
#include "env/random.h"

namespace xworld {
namespace {

// Its dice are the episode's seed and frame, so an episode plays the same in any slot.
class RandomAgent final : public DiscreteAgent {
 public:
  using DiscreteAgent::DiscreteAgent;

 private:
  void Choose(const Timestep& seen, std::span<int32_t> choices) override {
    for (size_t row = 0; row < choices.size(); ++row) {
      const uint64_t bits = RandomBits(seen.episode_seed()[row], Purpose::kDriver, seen.frame()[row]);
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

 private:
  void Choose(const Timestep& seen, std::span<int32_t> choices) override {
    for (size_t row = 0; row < choices.size(); ++row) {
      choices[row] = ScriptedAction(seen.state() + row * obs::kSize, frame_skip_);
    }
  }

  int frame_skip_;
};

}  // namespace

std::string AgentNames() { return "random, throttle, scripted"; }

absl::StatusOr<std::unique_ptr<Agent>> MakeAgent(const std::string& name, const v1::Spec& spec) {
  if (name == "random") return std::make_unique<RandomAgent>(spec);
  if (name == "throttle") return std::make_unique<ThrottleAgent>(spec);
  if (name == "scripted") return std::make_unique<ScriptedAgent>(spec);
  return Invalid("unknown agent '", name, "'; the agents are ", AgentNames());
}

}  // namespace xworld
