// Pictures for people from OpenGL. It fails with the cause where there is none, which is
// INVALID_ARGUMENT if XWORLD_EGL_DEVICE is to blame.

#ifndef XWORLD_RENDER_PICTURE_PAINTER_H_
#define XWORLD_RENDER_PICTURE_PAINTER_H_

#include <memory>

#include "absl/status/statusor.h"
#include "env/batch/pixel_source.h"
#include "render/camera.h"

namespace xworld::render {

absl::StatusOr<std::unique_ptr<PixelSource>> MakeGlPainter(const Camera& camera);

}  // namespace xworld::render

#endif  // XWORLD_RENDER_PICTURE_PAINTER_H_
