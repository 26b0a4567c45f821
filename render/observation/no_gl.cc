// Stands for gl.cc in a build with --config=nogl.

#include "render/observation/gl.h"

namespace xworld::render {

absl::StatusOr<std::unique_ptr<PixelSource>> MakeGlRenderer(const Camera& /*camera*/,
                                                            ThreadPool& /*pool*/) {
  return absl::FailedPreconditionError("this XWorld was built without OpenGL");
}

}  // namespace xworld::render
