// OpenGL objects that free themselves. They live and die on their device's thread.

#ifndef XWORLD_RENDER_GL_OBJECTS_H_
#define XWORLD_RENDER_GL_OBJECTS_H_

#include <cstddef>
#include <initializer_list>
#include <span>

#include "absl/status/status.h"
#include "render/gl/api.h"

namespace xworld::render {

template <auto kMake, auto kFree>
class Object {
 public:
  explicit Object(const Gl& gl) : gl_(gl) { (gl.*kMake)(1, &id_); }
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  ~Object() { (gl_.*kFree)(1, &id_); }

  GLuint id() const { return id_; }

 private:
  const Gl& gl_;
  GLuint id_ = 0;
};

using Buffer = Object<&Gl::GenBuffers, &Gl::DeleteBuffers>;

// Something to draw on.
class Target {
 public:
  // With `samples` it is anti-aliased and has a depth buffer.
  Target(const Gl& gl, GLenum format, int width, int height, int samples = 0)
      : gl_(gl), frame_(gl), colour_(gl), depth_(gl) {
    Bind(GL_FRAMEBUFFER);
    const auto attach = [&](GLuint buffer, GLenum storage, GLenum attachment) {
      gl.BindRenderbuffer(GL_RENDERBUFFER, buffer);
      gl.RenderbufferStorageMultisample(GL_RENDERBUFFER, samples, storage, width, height);
      gl.FramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, buffer);
    };
    attach(colour_.id(), format, GL_COLOR_ATTACHMENT0);
    if (samples > 0) attach(depth_.id(), GL_DEPTH_COMPONENT24, GL_DEPTH_ATTACHMENT);
  }

  void Bind(GLenum use) const { gl_.BindFramebuffer(use, frame_.id()); }

  absl::Status Check() const {
    Bind(GL_FRAMEBUFFER);
    if (gl_.CheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE) {
      return absl::OkStatus();
    }
    return absl::ResourceExhaustedError(
        "the graphics device has no room for pictures of this size");
  }

 private:
  const Gl& gl_;
  Object<&Gl::GenFramebuffers, &Gl::DeleteFramebuffers> frame_;
  Object<&Gl::GenRenderbuffers, &Gl::DeleteRenderbuffers> colour_;
  Object<&Gl::GenRenderbuffers, &Gl::DeleteRenderbuffers> depth_;
};

// Vertices that are sent anew for each draw. A `Vertex` is attributes of floats, of the given
// sizes.
template <typename Vertex>
class VertexStream {
 public:
  VertexStream(const Gl& gl, std::initializer_list<int> sizes) : gl_(gl), array_(gl), buffer_(gl) {
    Upload({});
    GLuint index = 0;
    size_t offset = 0;
    for (const int size : sizes) {
      gl.EnableVertexAttribArray(index);
      // OpenGL takes the offset as a pointer.
      const auto* start = reinterpret_cast<void*>(offset);  // NOLINT(performance-no-int-to-ptr)
      gl.VertexAttribPointer(index++, size, GL_FLOAT, GL_FALSE, sizeof(Vertex), start);
      offset += size * sizeof(float);
    }
  }

  // Sends the vertices, and binds the stream.
  void Upload(std::span<const Vertex> vertices) const {
    gl_.BindVertexArray(array_.id());
    gl_.BindBuffer(GL_ARRAY_BUFFER, buffer_.id());
    gl_.BufferData(GL_ARRAY_BUFFER, vertices.size_bytes(), vertices.data(), GL_STREAM_DRAW);
  }

 private:
  const Gl& gl_;
  Object<&Gl::GenVertexArrays, &Gl::DeleteVertexArrays> array_;
  Buffer buffer_;
};

}  // namespace xworld::render

#endif  // XWORLD_RENDER_GL_OBJECTS_H_
