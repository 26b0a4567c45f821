#include "agents/agent.h"

#include <string>

#include "env/rules/controls.h"

namespace xworld {

void DiscreteAgent::Act(const Timestep& seen, std::string& actions) {
  choices_.resize(seen.rows());
  Choose(seen, choices_);
  if (!continuous_) {
    actions = AsBytes(choices_);
    return;
  }
  actions.clear();
  for (const int32_t choice : choices_) {
    actions += AsBytes(ContinuousAction(DiscreteControls(choice)));
  }
}

}  // namespace xworld
