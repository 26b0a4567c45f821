// Agents: whatever turns a batch's observations into its actions.

#ifndef XWORLD_AGENTS_AGENT_H_
#define XWORLD_AGENTS_AGENT_H_

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "env/batch/batch.h"
#include "env/batch/timestep.h"
#include "env/spec.pb.h"

namespace xworld {

class Agent {
 public:
  virtual ~Agent() = default;

  // Most see only the observations. One that sees the true state gets it through Peek(),
  // which is called before each Act() with the games of its rows.
  virtual bool SeesTrueState() const { return false; }
  virtual absl::Status Peek(Batch& /*batch*/, Games /*games*/) { return absl::OkStatus(); }

  // Tells one file of weights from another; empty for an agent without any.
  virtual std::string Fingerprint() const { return ""; }

  // Writes one action for each row of `seen`, as Batch::Step takes them. A row's action depends on
  // that row alone, so results do not depend on how games are batched.
  virtual void Act(const Timestep& seen, std::string& actions) = 0;
};

// An agent that picks among the 36 discrete actions, in a batch of either action space.
class DiscreteAgent : public Agent {
 public:
  explicit DiscreteAgent(const v1::Spec& spec)
      : continuous_(spec.config().action() == v1::Config::CONTINUOUS) {}

  void Act(const Timestep& seen, std::string& actions) final;

 private:
  virtual void Choose(const Timestep& seen, std::span<int32_t> choices) = 0;

  bool continuous_;
  std::vector<int32_t> choices_;
};

}  // namespace xworld

#endif  // XWORLD_AGENTS_AGENT_H_
