// What XWorld uses of ONNX Runtime, which is loaded when it is first needed.

#ifndef XWORLD_AGENTS_ONNX_RUNTIME_H_
#define XWORLD_AGENTS_ONNX_RUNTIME_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

struct OrtSession;

namespace xworld::onnx {

// The library in XWORLD_ONNXRUNTIME, or else the system's. Returns its version.
absl::StatusOr<std::string> LoadRuntime();

enum class Type : uint8_t { kFloat32, kFloat16, kUint8, kInt32, kInt64, kOther };

struct Tensor {
  std::string name;
  Type type = Type::kOther;
  std::vector<int64_t> shape;  // A free axis is negative.
  std::string data;
};

// One model. It runs on its caller's thread, and for many callers at once.
class Session {
 public:
  // After LoadRuntime().
  static absl::StatusOr<Session> Open(std::string_view model);

  // Without their data.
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
