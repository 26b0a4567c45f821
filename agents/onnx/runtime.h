// What XWorld uses of ONNX Runtime, which is loaded when it is first needed.

#ifndef XWORLD_AGENTS_ONNX_RUNTIME_H_
#define XWORLD_AGENTS_ONNX_RUNTIME_H_

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "agents/onnx/tensor.h"

struct OrtSession;

namespace xworld::onnx {

// Loads the library in XWORLD_ONNXRUNTIME, or else the system's, and returns its version.
absl::StatusOr<std::string> LoadRuntime();

// The process ends with SIGALRM if a model has not answered after this long.
inline constexpr int kSecondsPerRun = 10;

// One model. It runs on its caller's thread, and for many callers at once.
class Session {
 public:
  // LoadRuntime() must have succeeded.
  static absl::StatusOr<Session> Open(std::string_view model);

  // The inputs have no data.
  const std::vector<Tensor>& inputs() const { return inputs_; }
  const std::vector<std::string>& outputs() const { return outputs_; }

  absl::StatusOr<std::vector<Tensor>> Run(std::span<Tensor> inputs,
                                          std::span<const std::string> outputs) const;

 private:
  std::shared_ptr<OrtSession> session_;
  std::vector<Tensor> inputs_;
  std::vector<std::string> outputs_;
};

}  // namespace xworld::onnx

#endif  // XWORLD_AGENTS_ONNX_RUNTIME_H_
