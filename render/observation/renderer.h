// Chooses what draws a batch's observations.

#ifndef XWORLD_RENDER_OBSERVATION_RENDERER_H_
#define XWORLD_RENDER_OBSERVATION_RENDERER_H_

#include <memory>

#include "absl/status/statusor.h"
#include "base/thread_pool.h"
#include "env/batch/engine.h"

namespace xworld::render {

// Engine::Create(), with the renderer that the config asks for. Refuses `gl` where there is no
// OpenGL or no such device.
absl::StatusOr<std::unique_ptr<Engine>> CreateEngine(const EngineOptions& options,
                                                     ThreadPool& pool);

}  // namespace xworld::render

#endif  // XWORLD_RENDER_OBSERVATION_RENDERER_H_
