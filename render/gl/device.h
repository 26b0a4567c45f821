// A graphics device, and the one thread that its context belongs to.

#ifndef XWORLD_RENDER_GL_DEVICE_H_
#define XWORLD_RENDER_GL_DEVICE_H_

#include <condition_variable>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "render/gl/egl.h"

namespace xworld::render {

class Device {
 public:
  // All batches share a device, which stays open until the process ends: drivers do not reliably
  // survive being shut down and opened again.
  static absl::StatusOr<Device*> Get(int number);

  const std::string& name() const { return context_.name; }

  // Runs `job` on the device's thread and waits for it. Jobs take turns, and each must set all the
  // OpenGL state that it depends on. Fails if the job does, or OpenGL reports an error.
  absl::Status Run(absl::FunctionRef<absl::Status(const Gl&)> job);

  // For jobs. The program of these shaders, compiled on first use. They must be constants.
  absl::StatusOr<GLuint> Program(const char* common, const char* vertex, const char* fragment);

 private:
  Device() = default;

  // Returns only if the device cannot be opened.
  void Serve(int number);

  Context context_;
  std::map<const char*, GLuint> programs_;

  std::mutex mutex_;
  uint64_t next_ticket_ = 0;  // Callers are served in the order in which they came.
  uint64_t serving_ = 0;
  std::condition_variable changed_;
  const absl::FunctionRef<absl::Status(const Gl&)>* job_ = nullptr;
  std::optional<absl::Status> outcome_;
};

}  // namespace xworld::render

#endif  // XWORLD_RENDER_GL_DEVICE_H_
