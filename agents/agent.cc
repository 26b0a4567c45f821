#include "agents/agent.h"

#include "env/rules/controls.h"

namespace xworld {

v1::Spec ViewOf(const Agent& agent, const v1::Spec& spec) {
  Config config = ReadAs(spec.config(), agent.Sees());
  config.set_observation_version(agent.ObservationVersion());
  config.set_max_objects(agent.MaxObjects());
  return MakeSpec(config, spec.num_envs(), spec.autoreset());
}

absl::Status DiscreteAgent::Act(const Timestep& seen, float /*temperature*/, Moves& moves) {
  choices_.resize(seen.rows());
  Choose(seen, choices_);
  moves.log_probs.assign(choices_.size(), 0);
  if (!continuous_) {
    moves.actions = AsBytes(choices_);
    return absl::OkStatus();
  }
  moves.actions.clear();
  for (const int32_t choice : choices_) {
    moves.actions += AsBytes(ContinuousAction(DiscreteControls(choice)));
  }
  return absl::OkStatus();
}

}  // namespace xworld
