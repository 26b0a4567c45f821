// Finds the operations in a model whose effect a few runs can miss.

#ifndef XWORLD_AGENTS_ONNX_GRAPH_H_
#define XWORLD_AGENTS_ONNX_GRAPH_H_

#include <set>
#include <string>
#include <string_view>

namespace xworld::onnx {

// Each set names the values that follow from such an operation.
struct Influences {
  std::set<std::string> drawn;
  std::set<std::string> scaled_by_batch;
};

Influences FindInfluences(std::string_view model);

}  // namespace xworld::onnx

#endif  // XWORLD_AGENTS_ONNX_GRAPH_H_
