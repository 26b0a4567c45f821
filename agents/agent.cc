#include "agents/agent.h"

#include <array>
#include <string>

#include "env/controls.h"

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
    const Controls controls = DiscreteControls(choice);
    actions += AsBytes(std::array{controls.Steer(), controls.Pedal(), controls.jump ? 1.0f : -1.0f,
                                  controls.boost ? 1.0f : -1.0f});
  }
}

}  // namespace xworld
