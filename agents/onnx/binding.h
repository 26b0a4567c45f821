// Feeds a model in one layout, and reads its actions and its memory from its outputs.

#ifndef XWORLD_AGENTS_ONNX_BINDING_H_
#define XWORLD_AGENTS_ONNX_BINDING_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "agents/onnx/layout.h"
#include "agents/onnx/runtime.h"
#include "agents/onnx/worker.pb.h"

namespace xworld::onnx {

class Binding {
 public:
  // Runs the model once, on the first game of `sample`, to see which output is which.
  static absl::StatusOr<Binding> Make(Session session, Layout layout, bool discrete, Run sample);

  const Signature& signature() const { return signature_; }
  void set_gives_probabilities(bool gives) { signature_.set_gives_probabilities(gives); }
  void set_observation_version(int version) { signature_.set_observation_version(version); }

  // The action and the memory come from these.
  const std::vector<std::string>& outputs() const { return outputs_; }

  // A piece has at most this many games. The model's other rows get copies of the first.
  int piece_games() const { return piece_games_; }
  void KeepGamesApart() { piece_games_ = 1; }

  // Runs a piece from row `first` on. The results have room for all rows, as in a Reply.
  absl::Status RunPiece(const Run& run, int first, char* outputs, char* memory) const;

 private:
  // Gives the bytes that one game has for an input, in a Run.
  size_t GameBytes(const Input& input) const;
  std::vector<Tensor> Feed(const Run& run, int first) const;
  absl::Status ChooseOutputs(std::vector<Tensor> unused, bool discrete);

  Session session_;
  Layout layout_;
  int piece_games_ = 0;
  Signature signature_;
  std::vector<std::string> outputs_;  // The action comes first, and then each memory.
  std::vector<Tensor> expected_;      // Those outputs keep these types and shapes.
};

}  // namespace xworld::onnx

#endif  // XWORLD_AGENTS_ONNX_BINDING_H_
