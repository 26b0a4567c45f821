#include "agents/onnx/tensor.h"

#include <array>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "env/simd/halves.h"
#include "hwy/base.h"

namespace xworld::onnx {
namespace {

// Calls `visit` with a value of the C++ type that holds one element.
auto WithElement(Type type, const auto& visit) {
  if (type == Type::kFloat32) return visit(float{});
  if (type == Type::kFloat16) return visit(hwy::float16_t{});
  if (type == Type::kFloat64) return visit(double{});
  if (type == Type::kInt32) return visit(int32_t{});
  if (type == Type::kInt64) return visit(int64_t{});
  return visit(uint8_t{});
}

template <typename From, typename To>
std::string Cast(const std::string& data) {
  const size_t count = data.size() / sizeof(From);
  std::string cast(count * sizeof(To), '\0');
  const auto* from = reinterpret_cast<const From*>(data.data());
  auto* to = reinterpret_cast<To*>(cast.data());
  for (size_t i = 0; i < count; ++i) to[i] = hwy::ConvertScalarTo<To>(from[i]);
  return cast;
}

}  // namespace

size_t ElementBytes(Type type) {
  return WithElement(type, [](auto element) { return sizeof(element); });
}

size_t Elements(std::span<const int64_t> shape) {
  size_t count = 1;
  for (const int64_t extent : shape) count *= extent;
  return count;
}

std::string Convert(std::string data, Type from, Type to) {
  if (from == to) return data;
  if (from != Type::kFloat32) {
    data = WithElement(from, [&]<typename From>(From) { return Cast<From, float>(data); });
  }
  if (to == Type::kFloat32) return data;
  if (to != Type::kFloat16) {
    return WithElement(to, [&]<typename To>(To) { return Cast<float, To>(data); });
  }
  std::string halves(data.size() / 2, '\0');
  ToHalves({reinterpret_cast<const float*>(data.data()), data.size() / sizeof(float)},
           halves.data());
  return halves;
}

std::string Describe(const Tensor& tensor) {
  constexpr std::array kNames = {"float32", "float16", "float64", "uint8",
                                 "int32",   "int64",   "bool",    "another type"};
  const auto extent = [](std::string* out, int64_t n) { *out += n < 0 ? "N" : absl::StrCat(n); };
  return absl::StrCat("'", tensor.name, "' is [", absl::StrJoin(tensor.shape, ", ", extent),
                      "] of ", kNames[static_cast<int>(tensor.type)]);
}

}  // namespace xworld::onnx
