#include "agents/joint_policy.h"

#include <array>
#include <cstring>
#include <string>

#include "base/status.h"
#include "env/rules/random.h"

namespace xworld {
namespace {

std::string AsAction(int32_t discrete, const Config& config) {
  if (config.action() == Config::DISCRETE) return std::string(AsBytes(std::array{discrete}));
  return std::string(AsBytes(ContinuousAction(DiscreteControls(discrete))));
}

}  // namespace

absl::Status JointPolicy::Act(Engine::Slots slots, int players, Seating seating, float temperature,
                              Moves& moves) {
  const std::string coast = AsAction(DiscreteAction(0, 0), engine_.spec().config());
  moves.log_probs.assign(slots.size() * players, 0);
  moves.actions.clear();
  for (size_t seat = 0; seat < moves.log_probs.size(); ++seat) moves.actions += coast;
  for (int player = 0; player < players; ++player) {
    std::map<Agent*, Group> groups;
    for (size_t row = 0; row < slots.size(); ++row) {
      Agent* agent = seating(slots[row], player);
      if (agent == nullptr || (engine_.Present(slots[row]) >> player & 1) == 0) continue;
      Group& group = groups.try_emplace(agent, agent).first->second;
      group.slots.push_back(slots[row]);
      group.seats.push_back(row * players + player);
    }
    for (const auto& [agent, group] : groups) {
      XW_RETURN_IF_ERROR(Act(group, player, temperature, moves));
    }
  }
  return absl::OkStatus();
}

absl::Status JointPolicy::Act(const Group& group, int player, float temperature, Moves& moves) {
  const v1::Spec& spec = engine_.spec();
  const std::tuple sees(group.agent->Sees(), group.agent->ObservationVersion(),
                        group.agent->MaxObjects());
  if (!seen_.contains(sees)) seen_.emplace(sees, ViewOf(*group.agent, spec));
  Timestep& seen = seen_.at(sees);
  XW_RETURN_IF_ERROR(engine_.Observe(group.slots, player, seen));
  // An agent's dice follow from this, and each player needs its own.
  for (int row = 0; row < seen.rows(); ++row) seen.episode_seed()[row] += player * kGoldenGamma;
  group.agent->Peek(engine_, group.slots, player);
  XW_RETURN_IF_ERROR(group.agent->Act(seen, temperature, own_));

  const size_t given = own_.actions.size() / group.slots.size();
  const size_t size = moves.actions.size() / moves.log_probs.size();
  for (size_t row = 0; row < group.slots.size(); ++row) {
    char* action = &moves.actions[group.seats[row] * size];
    std::memcpy(action, &own_.actions[row * given], given);
    if (given < size) {
      int32_t discrete = 0;
      std::memcpy(&discrete, action, given);
      AsAction(discrete, spec.config()).copy(action, size);
    }
    moves.log_probs[group.seats[row]] = own_.log_probs[row];
  }
  return absl::OkStatus();
}

}  // namespace xworld
