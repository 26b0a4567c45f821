// The OpenGL 3.3 functions in use. They are looked up at run time, so the program runs without
// them.

#ifndef XWORLD_RENDER_GL_API_H_
#define XWORLD_RENDER_GL_API_H_

#define GL_GLEXT_PROTOTYPES  // Only for their types.
#include <GL/glcorearb.h>

namespace xworld::render {

// clang-format off
#define XW_GL_FUNCTIONS(X)                                                                        \
  X(AttachShader) X(BindBuffer) X(BindFramebuffer) X(BindRenderbuffer) X(BindVertexArray)         \
  X(BlendEquation) X(BlendFunc) X(BlitFramebuffer) X(BufferData) X(CheckFramebufferStatus)        \
  X(Clear) X(CompileShader) X(CreateProgram) X(CreateShader) X(DeleteBuffers)                     \
  X(DeleteFramebuffers) X(DeleteRenderbuffers) X(DeleteShader) X(DeleteVertexArrays)              \
  X(DepthFunc) X(DepthMask) X(Disable) X(DrawArrays) X(DrawElements) X(Enable)                    \
  X(EnableVertexAttribArray) X(Flush) X(FramebufferRenderbuffer) X(GenBuffers) X(GenFramebuffers) \
  X(GenRenderbuffers) X(GenVertexArrays) X(GetError) X(GetProgramInfoLog)                         \
  X(GetProgramiv) X(GetShaderInfoLog) X(GetString) X(GetUniformLocation) X(LinkProgram)           \
  X(MapBufferRange) X(PixelStorei) X(ReadPixels) X(RenderbufferStorageMultisample)                \
  X(ShaderSource) X(Uniform4f) X(UnmapBuffer) X(UseProgram) X(VertexAttribPointer) X(Viewport)
// clang-format on

struct Gl {
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a name.
#define XW_DECLARE(Name) decltype(&gl##Name) Name;
  XW_GL_FUNCTIONS(XW_DECLARE)
#undef XW_DECLARE
};

}  // namespace xworld::render

#endif  // XWORLD_RENDER_GL_API_H_
