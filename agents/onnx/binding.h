// How a model's inputs and outputs meet a batch's observations and actions.

#ifndef XWORLD_AGENTS_ONNX_BINDING_H_
#define XWORLD_AGENTS_ONNX_BINDING_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "agents/onnx/runtime.h"
#include "agents/onnx/worker.pb.h"

namespace xworld::onnx {

class Binding {
 public:
  // Tries the model once, and refuses one that does not fit batches like `spec`.
  static absl::StatusOr<Binding> Make(Session session, const v1::Spec& spec);

  const Signature& signature() const { return signature_; }

  // The model always gets this many rows, padded if need be. Another number could choose other
  // code in the runtime, and so make a game's bits depend on the size of its batch.
  int piece_rows() const { return rows_; }

  // Runs a piece from row `first` on. The results have room for all rows, as in a Reply.
  absl::Status RunPiece(const Run& run, int first, char* outputs, char* memory) const;

 private:
  enum class Role : uint8_t { kState, kPixels, kMemory };

  struct Input {
    Role role;
    Tensor tensor;
  };

  absl::Status AddInput(const Tensor& tensor, const v1::Spec& spec);
  absl::Status AddMemory(const Tensor& tensor);
  absl::Status Try(bool discrete);
  absl::StatusOr<std::vector<Tensor>> Feed(const Run& run, int first) const;

  // Where a game's memory lies in the model's: in `layers_` parts, as in PyTorch's recurrent nets.
  size_t MemoryIndex(int row, int element) const;

  Session session_;
  Signature signature_;
  std::vector<Input> inputs_;
  std::vector<std::string> outputs_;
  std::vector<Tensor> tried_;  // What the outputs were like.
  int rows_ = 0;
  int layers_ = 1;
};

}  // namespace xworld::onnx

#endif  // XWORLD_AGENTS_ONNX_BINDING_H_
