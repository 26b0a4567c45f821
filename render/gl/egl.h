// Finds EGL and its devices, and makes contexts on them.

#ifndef XWORLD_RENDER_GL_EGL_H_
#define XWORLD_RENDER_GL_EGL_H_

#include <string>

#include "absl/status/statusor.h"
#include "render/gl/api.h"

namespace xworld::render {

struct Context {
  Gl gl;
  std::string name;  // The device's number and its driver's name for it.
};

// Makes an OpenGL 3.3 context current on this thread, for good. The device is the one that
// XWORLD_EGL_DEVICE numbers, or else the first that works, with hardware before software.
absl::StatusOr<Context> MakeContextCurrent();

}  // namespace xworld::render

#endif  // XWORLD_RENDER_GL_EGL_H_
