#include "render/gl/device.h"

#include <array>
#include <memory>
#include <new>
#include <thread>
#include <utility>

#include "absl/strings/str_format.h"
#include "render/gl/renderers.h"

namespace xworld::render {

absl::Status CheckGlDevice(int device) { return Device::Get(device).status(); }

absl::StatusOr<Device*> Device::Get(int number) {
  static auto& mutex = *new std::mutex;
  static auto& devices = *new std::map<int, Device*>;
  const std::scoped_lock devices_lock(mutex);
  if (devices.contains(number)) return devices[number];

  std::unique_ptr<Device> device(new Device);
  std::thread thread(&Device::Serve, device.get(), number);
  std::unique_lock lock(device->mutex_);
  device->changed_.wait(lock, [&] { return device->outcome_.has_value(); });
  absl::Status opened = std::exchange(device->outcome_, std::nullopt).value_or(absl::OkStatus());
  lock.unlock();
  if (!opened.ok()) {
    thread.join();
    return opened;
  }
  thread.detach();
  return devices[number] = device.release();
}

void Device::Serve(int number) {
  absl::StatusOr<Context> context = MakeContextCurrent(number);
  std::unique_lock lock(mutex_);
  outcome_ = context.status();
  changed_.notify_all();
  if (!context.ok()) return;
  context_ = *std::move(context);
  while (true) {
    changed_.wait(lock, [this] { return job_ != nullptr; });
    const auto* job = std::exchange(job_, nullptr);
    lock.unlock();  // Others take their tickets meanwhile.
    absl::Status status;
    try {
      status = (*job)(context_.gl);
    } catch (const std::bad_alloc&) {
      status = absl::ResourceExhaustedError("the server is out of memory");
    }
    if (const GLenum error = context_.gl.GetError(); error != GL_NO_ERROR) {
      status.Update(absl::InternalError(absl::StrFormat("OpenGL error %#x on %s", error, name())));
    }
    lock.lock();
    outcome_ = status;
    changed_.notify_all();
  }
}

absl::Status Device::Run(absl::FunctionRef<absl::Status(const Gl&)> job) {
  std::unique_lock lock(mutex_);
  const uint64_t ticket = next_ticket_++;
  changed_.wait(lock, [&] { return serving_ == ticket; });
  job_ = &job;
  changed_.notify_all();
  changed_.wait(lock, [this] { return outcome_.has_value(); });
  ++serving_;
  changed_.notify_all();
  return std::exchange(outcome_, std::nullopt).value_or(absl::OkStatus());
}

absl::StatusOr<GLuint> Device::Program(const char* common, const char* vertex,
                                       const char* fragment) {
  if (programs_.contains(fragment)) return programs_[fragment];
  const Gl& gl = context_.gl;
  const GLuint program = gl.CreateProgram();
  std::string log;
  std::array<char, 2048> part = {};
  for (const auto& [stage, source] :
       {std::pair{GL_VERTEX_SHADER, vertex}, {GL_FRAGMENT_SHADER, fragment}}) {
    const GLuint shader = gl.CreateShader(stage);
    const char* const parts[] = {"#version 330 core\n", common, source};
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
  if (linked != 0) return programs_[fragment] = program;
  gl.GetProgramInfoLog(program, part.size(), nullptr, part.data());
  return absl::InternalError(
      absl::StrFormat("%s refuses a shader: %s%s", name(), log, part.data()));
}

}  // namespace xworld::render
