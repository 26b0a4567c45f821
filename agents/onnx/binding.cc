#include "agents/onnx/binding.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

#include "absl/strings/str_join.h"
#include "base/status.h"
#include "env/batch/spec.h"
#include "env/batch/timestep.h"
#include "env/rules/controls.h"
#include "env/simd/halves.h"
#include "hwy/base.h"

namespace xworld::onnx {
namespace {

constexpr int kStateRows = 64;
constexpr int kMostPictureRows = 16;
constexpr int kPixelsPerPiece = 1 << 16;
constexpr int kMaxFixedRows = 1 << 16;
constexpr int kMaxMemory = 1 << 20;  // Values for each game.

using Shape = std::vector<int64_t>;

std::string Describe(const Tensor& tensor) {
  constexpr std::array kNames = {"float32", "float16", "uint8", "int32", "int64", "another type"};
  const auto extent = [](std::string* out, int64_t n) { *out += n < 0 ? "N" : absl::StrCat(n); };
  return absl::StrCat("'", tensor.name, "' is [", absl::StrJoin(tensor.shape, ", ", extent),
                      "] of ", kNames[static_cast<int>(tensor.type)]);
}

bool IsFloat(Type type) { return type == Type::kFloat32 || type == Type::kFloat16; }

template <typename Element>
std::vector<float> ToFloats(std::string_view bytes) {
  std::vector<float> floats(bytes.size() / sizeof(Element));
  for (size_t i = 0; i < floats.size(); ++i) {
    Element element;
    hwy::CopyBytes<sizeof(element)>(&bytes[i * sizeof(element)], &element);
    floats[i] = hwy::ConvertScalarTo<float>(element);
  }
  return floats;
}

std::vector<float> ToFloats(std::string_view bytes, Type type) {
  if (type == Type::kFloat16) return ToFloats<hwy::float16_t>(bytes);
  if (type == Type::kUint8) return ToFloats<uint8_t>(bytes);
  if (type == Type::kInt32) return ToFloats<int32_t>(bytes);
  return type == Type::kInt64 ? ToFloats<int64_t>(bytes) : ToFloats<float>(bytes);
}

// `to` is `from`, or a float.
std::string Convert(std::string bytes, Type from, Type to) {
  if (from == to) return bytes;
  const std::vector<float> floats = ToFloats(bytes, from);
  if (to == Type::kFloat32) return std::string(AsBytes(floats));
  std::string halves(2 * floats.size(), '\0');
  ToHalves(floats, halves.data());
  return halves;
}

size_t Elements(const Shape& shape) {
  size_t count = 1;
  for (const int64_t extent : shape) count *= extent;
  return count;
}

}  // namespace

absl::StatusOr<Binding> Binding::Make(Session session, const v1::Spec& spec) {
  Binding binding;
  binding.session_ = std::move(session);
  const std::vector<Tensor>& inputs = binding.session_.inputs();
  const auto memory = std::ranges::find(inputs, "memory", &Tensor::name);
  for (const Tensor& input : inputs) {
    if (input.name != "memory") XW_RETURN_IF_ERROR(binding.AddInput(input, spec));
  }
  if (binding.inputs_.empty()) return Invalid("the model has no input for an observation");
  const v1::Config::Camera& camera = spec.config().camera();
  if (binding.rows_ == 0) {
    binding.rows_ =
        binding.signature_.sees_pixels()
            ? std::clamp(kPixelsPerPiece / (camera.width() * camera.height()), 1, kMostPictureRows)
            : kStateRows;
  }
  for (Input& input : binding.inputs_) input.tensor.shape[0] = binding.rows_;

  const std::vector<std::string>& outputs = binding.session_.outputs();
  const auto first =
      std::ranges::find_if(outputs, [](auto& name) { return name != "next_memory"; });
  if (first == outputs.end()) return Invalid("the model has no output for the action");
  binding.outputs_ = {*first};
  if (memory != inputs.end()) XW_RETURN_IF_ERROR(binding.AddMemory(*memory));
  XW_RETURN_IF_ERROR(binding.Try(spec.config().action() == v1::Config::DISCRETE));
  return binding;
}

absl::Status Binding::AddInput(const Tensor& tensor, const v1::Spec& spec) {
  const bool named = tensor.name == "state" || tensor.name == "pixels";
  const auto& all = session_.inputs();
  if (!named && std::ssize(all) - std::ranges::count(all, "memory", &Tensor::name) > 1) {
    return Invalid("the model has the input '", tensor.name,
                   "', but several inputs must be called state, pixels and memory");
  }
  const bool pixels = named ? tensor.name == "pixels" : tensor.shape.size() == 4;
  const auto column =
      std::ranges::find(spec.results(), pixels ? "pixels" : "state", &v1::TensorSpec::name);
  if (column == spec.results().end()) {
    return Invalid("the model sees pixels, but the config's observation has none");
  }
  Tensor wanted = {
      .name = tensor.name, .type = pixels ? Type::kUint8 : Type::kFloat32, .shape = {-1}};
  wanted.shape.insert(wanted.shape.end(), column->shape().begin(), column->shape().end());
  const auto fits = [](int64_t has, int64_t wants) { return has < 0 || wants < 0 || has == wants; };
  if (!std::ranges::equal(tensor.shape, wanted.shape, fits) ||
      (tensor.type != wanted.type && !IsFloat(tensor.type))) {
    wanted.name = column->name();
    return Invalid("the model's input ", Describe(tensor), ", but ", Describe(wanted));
  }
  if (const int64_t fixed = tensor.shape[0]; fixed >= 0) {
    XW_RETURN_IF_ERROR(CheckRange("the model's first axis", fixed, 1, kMaxFixedRows));
    rows_ = static_cast<int>(fixed);
  }
  wanted.type = tensor.type;
  inputs_.push_back({pixels ? Role::kPixels : Role::kState, wanted});
  pixels ? signature_.set_sees_pixels(true) : signature_.set_sees_state(true);
  return absl::OkStatus();
}

absl::Status Binding::AddMemory(const Tensor& tensor) {
  if (std::ranges::count(session_.outputs(), "next_memory") == 0) {
    return Invalid("the model has the input 'memory', but no output 'next_memory'");
  }
  Tensor fed = tensor;
  auto games = std::ranges::find_if(fed.shape, [](int64_t extent) { return extent < 0; });
  if (games == fed.shape.end()) games = std::ranges::find(fed.shape, rows_);
  bool valid = games != fed.shape.end() && IsFloat(fed.type);
  int64_t size = 1;
  for (auto axis = fed.shape.begin(); valid && axis != fed.shape.end(); ++axis) {
    if (axis == games) {
      *axis = rows_;
      layers_ = static_cast<int>(size);
    } else {
      valid = *axis > 0 && *axis <= kMaxMemory / size;
      size *= valid ? *axis : 1;
    }
  }
  if (!valid) {
    return Invalid("the model's input ", Describe(tensor),
                   ", but must have floats, one free axis "
                   "for the games, and at most ",
                   kMaxMemory, " values for each");
  }
  signature_.set_memory(static_cast<int32_t>(size));
  inputs_.push_back({Role::kMemory, fed});
  outputs_.emplace_back("next_memory");
  return absl::OkStatus();
}

absl::Status Binding::Try(bool discrete) {
  XW_ASSIGN_OR_RETURN(tried_, Feed({}, 0));
  Tensor output = tried_[0];
  const bool whole = output.type == Type::kInt32 || output.type == Type::kInt64;
  const int width = !discrete ? kContinuousActionSize : whole ? 1 : kDiscreteActions;
  const bool fits =
      output.shape == Shape{rows_, width} || (width == 1 && output.shape == Shape{rows_});
  if (!fits || (width > 1 && !IsFloat(output.type))) {
    return Invalid("for ", rows_, " games the model's output ", Describe(output), ", but ",
                   discrete ? "discrete actions need 36 scores or one integer"
                            : "continuous actions need 4 floats",
                   " for each");
  }
  signature_.set_outputs(width);
  const Tensor& memory = inputs_.back().tensor;
  if (tried_.size() > 1 && (tried_[1].shape != memory.shape || !IsFloat(tried_[1].type))) {
    return Invalid("the model's output ", Describe(tried_[1]), ", but its input ",
                   Describe(memory));
  }
  return absl::OkStatus();
}

size_t Binding::MemoryIndex(int row, int element) const {
  const size_t width = signature_.memory() / layers_;
  return (element / width * rows_ + row) * width + element % width;
}

absl::StatusOr<std::vector<Tensor>> Binding::Feed(const Run& run, int first) const {
  const int rows = std::min(rows_, run.rows() - first);
  std::vector<Tensor> fed;
  for (const auto& [role, tensor] : inputs_) {
    const Type type = role == Role::kPixels ? Type::kUint8 : Type::kFloat32;
    const size_t row_bytes = Elements(tensor.shape) / rows_ * (type == Type::kUint8 ? 1 : 4);
    const std::string& all = role == Role::kPixels  ? run.pixels()
                             : role == Role::kState ? run.state()
                                                    : run.memory();
    const char* from = all.data() + first * row_bytes;
    std::string data(rows_ * row_bytes, '\0');
    if (role != Role::kMemory) std::copy_n(from, rows * row_bytes, data.begin());
    const int width = signature_.memory() / layers_;
    for (int row = 0; role == Role::kMemory && row < rows; ++row) {
      for (int i = 0; i < signature_.memory(); i += width, from += sizeof(float) * width) {
        std::copy_n(from, sizeof(float) * width, &data[sizeof(float) * MemoryIndex(row, i)]);
      }
    }
    fed.emplace_back(tensor).data = Convert(std::move(data), type, tensor.type);
  }
  return session_.Run(fed, outputs_);
}

absl::Status Binding::RunPiece(const Run& run, int first, char* outputs, char* memory) const {
  XW_ASSIGN_OR_RETURN(const std::vector<Tensor> got, Feed(run, first));
  for (size_t i = 0; i < got.size(); ++i) {
    if (got[i].shape != tried_[i].shape || got[i].type != tried_[i].type) {
      return Invalid("the model's output has changed its shape: ", Describe(got[i]));
    }
  }
  const int rows = std::min(rows_, run.rows() - first);
  const size_t row_bytes = sizeof(float) * signature_.outputs();
  std::memcpy(outputs + first * row_bytes, ToFloats(got[0].data, got[0].type).data(),
              rows * row_bytes);
  if (got.size() == 1) return absl::OkStatus();
  const std::vector<float> next = ToFloats(got[1].data, got[1].type);
  const int width = signature_.memory() / layers_;
  char* to = memory + sizeof(float) * first * signature_.memory();
  for (int row = 0; row < rows; ++row) {
    for (int i = 0; i < signature_.memory(); i += width, to += sizeof(float) * width) {
      std::memcpy(to, &next[MemoryIndex(row, i)], sizeof(float) * width);
    }
  }
  return absl::OkStatus();
}

}  // namespace xworld::onnx
