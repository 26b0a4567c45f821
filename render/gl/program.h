// Compiles and links shaders into a program.

#ifndef XWORLD_RENDER_GL_PROGRAM_H_
#define XWORLD_RENDER_GL_PROGRAM_H_

#include <array>
#include <string>
#include <utility>

#include "render/gl/api.h"

namespace xworld::render {

// Each shader is `dialect`, `common` and its own source. Returns 0 if the driver refuses, whose
// words are added to `log`.
inline GLuint LinkProgram(const Gl& gl, const char* dialect, const char* common, const char* vertex,
                          const char* fragment, std::string& log) {
  const GLuint program = gl.CreateProgram();
  std::array<char, 2048> part = {};
  for (const auto& [stage, source] :
       {std::pair{GL_VERTEX_SHADER, vertex}, {GL_FRAGMENT_SHADER, fragment}}) {
    const GLuint shader = gl.CreateShader(stage);
    const char* const parts[] = {dialect, common, source};
    gl.ShaderSource(shader, 3, parts, nullptr);
    gl.CompileShader(shader);
    gl.GetShaderInfoLog(shader, part.size(), nullptr, part.data());
    log += part.data();
    gl.AttachShader(program, shader);
    gl.DeleteShader(shader);
  }
  gl.LinkProgram(program);
  GLint linked = 0;
  gl.GetProgramiv(program, GL_LINK_STATUS, &linked);
  if (linked != 0) return program;
  gl.GetProgramInfoLog(program, part.size(), nullptr, part.data());
  log += part.data();
  return 0;
}

}  // namespace xworld::render

#endif  // XWORLD_RENDER_GL_PROGRAM_H_
