// A person at the wheel.

#ifndef XWORLD_VIEWER_COCKPIT_H_
#define XWORLD_VIEWER_COCKPIT_H_

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "env/batch/engine.h"

namespace xworld::viewer {

// Lets the keyboard drive the first player of the engine's one game, with a discrete action on each
// frame. Calls `over` once, when the episode ends or the drive does, and returns when the user
// quits.
absl::Status Drive(Engine& engine, const Config::Camera& camera, ThreadPool& pool,
                   absl::FunctionRef<absl::Status()> over);

}  // namespace xworld::viewer

#endif  // XWORLD_VIEWER_COCKPIT_H_
