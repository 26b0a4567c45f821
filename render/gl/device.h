// A graphics device, and the one thread that its context belongs to.

#ifndef XWORLD_RENDER_GL_DEVICE_H_
#define XWORLD_RENDER_GL_DEVICE_H_

#include <condition_variable>
#include <deque>
#include <future>
#include <map>
#include <mutex>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "render/gl/egl.h"

namespace xworld::render {

class Device {
 public:
  // All batches share the device, which stays open until the process ends: drivers do not reliably
  // survive being shut down and opened again.
  static absl::StatusOr<Device*> Get();

  const std::string& name() const { return context_.name; }

  // Runs `job` on the device's thread and waits for it. Jobs take turns, and each must set all the
  // OpenGL state that it depends on. Fails if the job does, or OpenGL reports an error.
  absl::Status Run(absl::FunctionRef<absl::Status(const Gl&)> job);

  // Gives a job the program of these shaders, compiled on first use. They must be constants.
  absl::StatusOr<GLuint> Program(const char* common, const char* vertex, const char* fragment);

 private:
  using Job = std::packaged_task<absl::Status()>;

  Device() = default;

  // Returns only if the device cannot be opened.
  void Serve(std::promise<absl::Status> opened);

  Context context_;
  std::map<const char*, GLuint> programs_;

  std::mutex mutex_;
  std::condition_variable job_added_;
  std::deque<Job> jobs_;
};

}  // namespace xworld::render

#endif  // XWORLD_RENDER_GL_DEVICE_H_
