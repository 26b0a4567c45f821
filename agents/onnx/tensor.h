// What goes into a model, and what comes out.

#ifndef XWORLD_AGENTS_ONNX_TENSOR_H_
#define XWORLD_AGENTS_ONNX_TENSOR_H_

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace xworld::onnx {

enum class Type : uint8_t { kFloat32, kFloat16, kFloat64, kUint8, kInt32, kInt64, kBool, kOther };

using Shape = std::vector<int64_t>;  // A free axis is negative.

struct Tensor {
  std::string name;
  Type type = Type::kOther;
  Shape shape;
  std::string data;
};

inline bool IsFloat(Type type) { return type <= Type::kFloat64; }

size_t ElementBytes(Type type);
size_t Elements(std::span<const int64_t> shape);

// Values of another type pass through float32.
std::string Convert(std::string data, Type from, Type to);

// Gives the name, shape and type, for an error.
std::string Describe(const Tensor& tensor);

}  // namespace xworld::onnx

#endif  // XWORLD_AGENTS_ONNX_TENSOR_H_
