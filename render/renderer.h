// Chooses what draws a batch's observations and its pictures for people.

#ifndef XWORLD_RENDER_RENDERER_H_
#define XWORLD_RENDER_RENDERER_H_

#include <memory>

#include "absl/status/statusor.h"
#include "configs/config.h"
#include "env/engine.h"
#include "env/pixel_source.h"
#include "env/thread_pool.h"

namespace xworld::render {

// Engine::Create(), with the renderer that the config asks for. Refuses `gl` where there is no
// OpenGL or no such device.
absl::StatusOr<std::unique_ptr<Engine>> CreateEngine(const EngineOptions& options,
                                                     ThreadPool& pool);

// Refuses a size or view that pictures for people cannot have.
absl::Status CheckPictureCamera(const Config::Camera& camera);

// RGB pictures for people, of the camera's size and view. Without OpenGL, and unless a
// device was asked for, they are the CPU's plain ones, and the spec's `fallback` says why.
absl::StatusOr<std::unique_ptr<PixelSource>> MakePictureRenderer(Config::Camera camera,
                                                                 ThreadPool& pool);

}  // namespace xworld::render

#endif  // XWORLD_RENDER_RENDERER_H_
