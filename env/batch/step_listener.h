// What the engine tells a recorder.

#ifndef XWORLD_ENV_BATCH_STEP_LISTENER_H_
#define XWORLD_ENV_BATCH_STEP_LISTENER_H_

#include <cstdint>

#include "env/rules/controls.h"
#include "env/rules/game.h"

namespace xworld {

// Calls for different slots may come from several threads at once. None may allocate. Each may
// ask the engine for its slot's game.
class StepListener {
 public:
  virtual ~StepListener() = default;

  // The slot's game has played one step.
  virtual void Played(int32_t slot, const AllControls& controls, bool ended) = 0;

  // The slot's game is about to be replaced, whether or not it has ended.
  virtual void Leaving(int32_t slot) = 0;

  // The slot has a new game: one that its seed and settings made, or else a `staged` one.
  virtual void Entered(int32_t slot, const Game& game, bool staged) = 0;
};

}  // namespace xworld

#endif  // XWORLD_ENV_BATCH_STEP_LISTENER_H_
