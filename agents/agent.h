// Agents: whatever turns a batch's observations into its actions.

#ifndef XWORLD_AGENTS_AGENT_H_
#define XWORLD_AGENTS_AGENT_H_

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "agents/memories.h"
#include "env/batch/engine.h"
#include "env/batch/timestep.h"
#include "env/spec.pb.h"

namespace xworld {

inline constexpr size_t kMaxAgentMebibytes = 256;  // An agent's file may be this large.

// What an agent does, with a row for each game.
struct Moves {
  std::string actions;  // They are laid out for Batch::Step.
  std::vector<float> log_probs;
  // If the caller makes room here, an agent that scores the 36 actions writes their softmax.
  std::vector<float> probabilities;
};

class Agent {
 public:
  virtual ~Agent() = default;

  // The observations that it reads. It takes the state as floats, and needs all the info.
  virtual v1::Config::Observation Sees() const { return v1::Config::STATE; }
  // It is shown this version of the state in any batch. One that reads none gives the batch's.
  virtual int ObservationVersion() const = 0;
  // If it sees objects, it is shown this many.
  virtual int MaxObjects() const { return kMaxObjects; }
  virtual bool SeesTrueState() const { return false; }

  // Tells one file from another; empty for an agent without any.
  virtual std::string Fingerprint() const { return ""; }

  // Gives what it carries from step to step, or null if that is nothing.
  virtual Memories* memories() { return nullptr; }

  // Is called before each Act() with the games of its rows, and the player that it drives in them.
  virtual void Peek(const Engine& /*engine*/, Engine::Slots /*slots*/, int /*player*/) {}

  // Each row holds one player. Its move depends on that game alone, so results do not depend on how
  // games are batched. agents/decide.h says what the temperature does.
  virtual absl::Status Act(const Timestep& seen, float temperature, Moves& moves) = 0;
};

// Gives the spec of the results that `agent` acts on in a batch like `spec`, whatever that shows
// others.
v1::Spec ViewOf(const Agent& agent, const v1::Spec& spec);

// An agent that picks among the 36 discrete actions, in a batch of either action space.
class DiscreteAgent : public Agent {
 public:
  explicit DiscreteAgent(const v1::Spec& spec)
      : continuous_(spec.config().action() == v1::Config::CONTINUOUS),
        version_(spec.config().observation_version()) {}

  int ObservationVersion() const override { return version_; }
  absl::Status Act(const Timestep& seen, float temperature, Moves& moves) final;

 private:
  virtual void Choose(const Timestep& seen, std::span<int32_t> choices) = 0;

  bool continuous_;
  int version_;
  std::vector<int32_t> choices_;
};

}  // namespace xworld

#endif  // XWORLD_AGENTS_AGENT_H_
