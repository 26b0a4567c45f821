// Lets agents drive the players of an engine's games.

#ifndef XWORLD_AGENTS_JOINT_POLICY_H_
#define XWORLD_AGENTS_JOINT_POLICY_H_

#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include "absl/functional/function_ref.h"
#include "agents/agent.h"
#include "env/batch/engine.h"

namespace xworld {

class JointPolicy {
 public:
  // Who drives a player in a slot, if anyone does.
  using Seating = absl::FunctionRef<Agent*(int32_t slot, int player)>;

  // `engine` must outlive this.
  explicit JointPolicy(Engine& engine) : engine_(engine) {}

  // Makes a move for the first `players` of each of `slots`, as the engine takes them. Those that
  // have no agent, or no car any more, coast. A discrete agent can drive in a continuous batch.
  absl::Status Act(Engine::Slots slots, int players, Seating seating, float temperature,
                   Moves& moves);

 private:
  // Those games in which one agent drives one player.
  struct Group {
    Agent* agent;
    std::vector<int32_t> slots;
    std::vector<size_t> seats;  // Among the moves.
  };

  absl::Status Act(const Group& group, int player, float temperature, Moves& moves);

  Engine& engine_;
  // The key has the kind of observation, its version and its number of objects.
  std::map<std::tuple<v1::Config::Observation, int, int>, Timestep> seen_;
  Moves own_;
};

}  // namespace xworld

#endif  // XWORLD_AGENTS_JOINT_POLICY_H_
