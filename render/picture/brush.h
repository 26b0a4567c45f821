// Paints the picture for people into the bound framebuffer, with OpenGL 3.3 or WebGL 2.

#ifndef XWORLD_RENDER_PICTURE_BRUSH_H_
#define XWORLD_RENDER_PICTURE_BRUSH_H_

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "render/gl/objects.h"
#include "render/picture/picture.h"

namespace xworld::render {

class Brush {
 public:
  // A picture that is read back is painted upside down, so that its top row comes first.
  enum class Use : uint8_t { kShown, kReadBack };

  // Makes a program of the shaders' common part, a vertex shader and a fragment shader.
  using Linker = absl::FunctionRef<GLuint(const char*, const char*, const char*)>;

  Brush(const Gl& gl, Use use) : gl_(gl), use_(use), stream_(gl, {3, 4, 4}) {}

  void Prepare(Linker link);
  // `annotate` may add to the picture, below its display.
  void Paint(
      const Scene& scene, const Framing& framing,
      absl::FunctionRef<void(const Lens&, Mesh&)> annotate = [](const Lens&, Mesh&) {});

 private:
  void UseProgram(GLuint program, const Scene& scene, const Lens& lens) const;

  const Gl& gl_;
  Use use_;
  VertexStream<Vertex> stream_;
  GLuint backdrop_ = 0;
  GLuint road_ = 0;
  GLuint solid_ = 0;
  GLuint meteor_ = 0;
  GLuint sprite_ = 0;
};

}  // namespace xworld::render

#endif  // XWORLD_RENDER_PICTURE_BRUSH_H_
