// Pixel observations from OpenGL, many to an atlas. It fails with the cause where there is none,
// which is INVALID_ARGUMENT if XWORLD_EGL_DEVICE is to blame.

#ifndef XWORLD_RENDER_OBSERVATION_GL_H_
#define XWORLD_RENDER_OBSERVATION_GL_H_

#include <memory>

#include "absl/status/statusor.h"
#include "base/thread_pool.h"
#include "env/batch/pixel_source.h"
#include "render/camera.h"

namespace xworld::render {

absl::StatusOr<std::unique_ptr<PixelSource>> MakeGlRenderer(const Camera& camera, ThreadPool& pool);

}  // namespace xworld::render

#endif  // XWORLD_RENDER_OBSERVATION_GL_H_
