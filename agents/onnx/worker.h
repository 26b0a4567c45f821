// A model is a stranger's program, so it runs in a process of its own. That knows no secret, can
// open no file, has limits of time and memory, and takes nothing with it if it crashes.

#ifndef XWORLD_AGENTS_ONNX_WORKER_H_
#define XWORLD_AGENTS_ONNX_WORKER_H_

#include <sys/types.h>

#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "agents/onnx/worker.pb.h"

namespace xworld::onnx {

// The server starts its own program again with this argument, for which main() must call Work().
inline constexpr std::string_view kWorkerArgument = "--onnx-worker";
[[noreturn]] void Work();

// The server's end.
class Worker {
 public:
  static absl::StatusOr<std::unique_ptr<Worker>> Start(const Load& load);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  const Signature& signature() const { return signature_; }

  // Heeds the CancelScope. After a failure or an exception, the worker is of no more use.
  absl::StatusOr<Reply> Call(const Run& run);

 private:
  Worker() = default;
  absl::StatusOr<Reply> Exchange(const google::protobuf::Message& request, size_t max_reply_bytes);

  int socket_ = -1;
  pid_t process_ = 0;
  int64_t max_bytes_ = 0;
  Signature signature_;
};

}  // namespace xworld::onnx

#endif  // XWORLD_AGENTS_ONNX_WORKER_H_
