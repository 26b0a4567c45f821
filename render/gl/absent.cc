// Stands for the rest of this folder in a build with --config=nogl.

#include "render/gl/renderers.h"

namespace xworld::render {

absl::StatusOr<std::unique_ptr<PixelSource>> MakeGlPainter(const Camera& /*camera*/) {
  return absl::FailedPreconditionError("this XWorld was built without OpenGL");
}

absl::StatusOr<std::unique_ptr<PixelSource>> MakeGlRenderer(const Camera& camera,
                                                            ThreadPool& /*pool*/) {
  return MakeGlPainter(camera);
}

}  // namespace xworld::render
