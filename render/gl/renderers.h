// The renderers that use OpenGL, offscreen through EGL. They fail with the cause where there is
// none, which is INVALID_ARGUMENT if XWORLD_EGL_DEVICE is to blame.

#ifndef XWORLD_RENDER_GL_RENDERERS_H_
#define XWORLD_RENDER_GL_RENDERERS_H_

#include <memory>

#include "absl/status/statusor.h"
#include "env/pixel_source.h"
#include "env/thread_pool.h"
#include "render/lens.h"

namespace xworld::render {

// Pixel observations.
absl::StatusOr<std::unique_ptr<PixelSource>> MakeGlRenderer(const Camera& camera, ThreadPool& pool);

// Pictures for people.
absl::StatusOr<std::unique_ptr<PixelSource>> MakeGlPainter(const Camera& camera);

}  // namespace xworld::render

#endif  // XWORLD_RENDER_GL_RENDERERS_H_
