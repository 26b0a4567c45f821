// Stands for painter.cc in a build with --config=nogl.

#include "render/picture/painter.h"

namespace xworld::render {

absl::StatusOr<std::unique_ptr<PixelSource>> MakeGlPainter(const Camera& /*camera*/) {
  return absl::FailedPreconditionError("this XWorld was built without OpenGL");
}

}  // namespace xworld::render
