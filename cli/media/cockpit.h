// A person at the wheel.

#ifndef XWORLD_CLI_MEDIA_COCKPIT_H_
#define XWORLD_CLI_MEDIA_COCKPIT_H_

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "env/engine.h"

namespace xworld::cli {

// Lets the keyboard drive the engine's one game, which takes a discrete action on each frame.
// Calls `over` once, when the episode ends or the drive does, and returns when the user quits.
absl::Status Drive(Engine& engine, const Config::Camera& camera, ThreadPool& pool,
                   absl::FunctionRef<absl::Status()> over);

}  // namespace xworld::cli

#endif  // XWORLD_CLI_MEDIA_COCKPIT_H_
