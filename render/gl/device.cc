#include "render/gl/device.h"

#include <memory>
#include <new>
#include <thread>
#include <utility>

#include "absl/strings/str_format.h"
#include "base/status.h"
#include "render/gl/program.h"

namespace xworld::render {

absl::StatusOr<Device*> Device::Get() {
  static auto& mutex = *new std::mutex;
  static Device* opened = nullptr;
  const std::scoped_lock lock(mutex);
  if (opened != nullptr) return opened;

  std::unique_ptr<Device> device(new Device);
  std::promise<absl::Status> promise;
  std::future<absl::Status> outcome = promise.get_future();
  std::jthread thread(&Device::Serve, device.get(), std::move(promise));
  XW_RETURN_IF_ERROR(outcome.get());
  thread.detach();
  return opened = device.release();
}

void Device::Serve(std::promise<absl::Status> opened) {
  absl::StatusOr<Context> context = MakeContextCurrent();
  if (!context.ok()) return opened.set_value(context.status());
  context_ = *std::move(context);
  opened.set_value(absl::OkStatus());
  while (true) {
    std::unique_lock lock(mutex_);
    job_added_.wait(lock, [this] { return !jobs_.empty(); });
    Job job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    job();
  }
}

absl::Status Device::Run(absl::FunctionRef<absl::Status(const Gl&)> job) try {
  Job checked([&] {
    context_.gl.GetError();  // A job that ran out of memory may have left one.
    absl::Status status = job(context_.gl);
    if (const GLenum error = context_.gl.GetError(); error != GL_NO_ERROR) {
      status.Update(absl::InternalError(absl::StrFormat("OpenGL error %#x on %s", error, name())));
    }
    return status;
  });
  std::future<absl::Status> outcome = checked.get_future();
  {
    const std::scoped_lock lock(mutex_);
    jobs_.push_back(std::move(checked));
  }
  job_added_.notify_one();
  return outcome.get();
} catch (const std::bad_alloc&) {
  return absl::ResourceExhaustedError("the server is out of memory");
}

absl::StatusOr<GLuint> Device::Program(const char* common, const char* vertex,
                                       const char* fragment) {
  if (programs_.contains(fragment)) return programs_[fragment];
  std::string log;
  const GLuint program =
      LinkProgram(context_.gl, "#version 330 core\n", common, vertex, fragment, log);
  if (program != 0) return programs_[fragment] = program;
  return absl::InternalError(absl::StrFormat("%s refuses a shader: %s", name(), log));
}

}  // namespace xworld::render
