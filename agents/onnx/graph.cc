#include "agents/onnx/graph.h"

#include <algorithm>

#include "agents/onnx/graph.pb.h"

namespace xworld::onnx {
namespace {

using Names = std::set<std::string>;

// Adds the values that follow from `operations`, and returns whether the nodes have any.
bool Propagate(const google::protobuf::RepeatedPtrField<Model::Node>& nodes,
               const Names& operations, Names& values) {
  bool any = false;
  for (const Model::Node& node : nodes) {
    const auto is_reached = [&](const std::string& input) { return values.contains(input); };
    bool reached =
        operations.contains(node.operation()) || std::ranges::any_of(node.inputs(), is_reached);
    for (const Model::Attribute& attribute : node.attributes()) {
      reached |= Propagate(attribute.graph().nodes(), operations, values);
    }
    if (!reached) continue;
    values.insert(node.outputs().begin(), node.outputs().end());
    values.erase("");  // This name stands for any value that is left out.
    any = true;
  }
  return any;
}

Names FollowingFrom(Names operations, const Model& model) {
  // A function that uses such an operation is one too, and functions may call each other.
  for (size_t known = 0; known < operations.size();) {
    known = operations.size();
    for (const Model::Function& function : model.functions()) {
      Names local;
      if (Propagate(function.nodes(), operations, local)) operations.insert(function.name());
    }
  }
  Names values;
  Propagate(model.graph().nodes(), operations, values);
  return values;
}

}  // namespace

Influences FindInfluences(std::string_view model) {
  Model parsed;
  if (!parsed.ParseFromString(model)) return {};  // The runtime says what is wrong with it.
  const Names draws = {"Bernoulli",        "Multinomial",   "RandomNormal",
                       "RandomNormalLike", "RandomUniform", "RandomUniformLike"};
  const Names scalings = {"DynamicQuantizeLinear", "DynamicQuantizeLSTM", "DynamicQuantizeMatMul"};
  return {FollowingFrom(draws, parsed), FollowingFrom(scalings, parsed)};
}

}  // namespace xworld::onnx
