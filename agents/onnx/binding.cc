#include "agents/onnx/binding.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "base/status.h"
#include "env/rules/controls.h"

namespace xworld::onnx {
namespace {

bool IsObservation(Role role) { return role < Role::kStart; }

const std::string& ObservationIn(const Run& run, Role role) {
  if (role == Role::kObjects) return run.objects();
  if (role == Role::kMask) return run.mask();
  return role == Role::kState ? run.state() : run.pixels();
}

// Gives the type in which a Run holds an input's values.
Type HeldAs(const Input& input) {
  if (input.role == Role::kMemory) return input.tensor.type;
  return input.role == Role::kState || input.role == Role::kObjects ? Type::kFloat32 : Type::kUint8;
}

std::string ToPlanes(const std::string& pictures, size_t picture_bytes, size_t planes) {
  std::string turned(pictures.size(), '\0');
  char* to = turned.data();
  for (size_t start = 0; start < pictures.size(); start += picture_bytes) {
    for (size_t plane = 0; plane < planes; ++plane) {
      for (size_t i = plane; i < picture_bytes; i += planes) *to++ = pictures[start + i];
    }
  }
  return turned;
}

// Removes the first output that is `wanted`, and returns it.
std::optional<Tensor> Take(std::vector<Tensor>& outputs, const auto& wanted) {
  const auto found = std::ranges::find_if(outputs, wanted);
  if (found == outputs.end()) return std::nullopt;
  Tensor taken = std::move(*found);
  outputs.erase(found);
  return taken;
}

bool CanFollow(const Tensor& output, const Tensor& memory) {
  return output.shape == memory.shape &&
         (output.type == memory.type || (IsFloat(output.type) && IsFloat(memory.type)));
}

// Gives how many values an output has for each game if it could be the action, and otherwise 0.
int ActionWidth(const Tensor& output, int rows, bool discrete) {
  const bool whole = output.type == Type::kInt32 || output.type == Type::kInt64;
  if (!IsFloat(output.type) && !(whole && discrete)) return 0;
  const int width = !discrete ? kContinuousActionSize : whole ? 1 : kDiscreteActions;
  Shape shape = output.shape;
  Shape wanted = {rows, width};
  std::erase(shape, 1);
  std::erase(wanted, 1);
  return shape == wanted ? width : 0;
}

absl::Status NoNextValue(const Tensor& input) {
  return Invalid("the model's input ", Describe(input),
                 ", which fits no observation, and it has no output 'next_", input.name,
                 "' like it. A memory's next value should be called that, and an input that is 1 "
                 "at an episode's start 'episode_start'");
}

}  // namespace

absl::StatusOr<Binding> Binding::Make(Session session, Layout layout, bool discrete, Run sample) {
  Binding binding;
  binding.session_ = std::move(session);
  binding.layout_ = std::move(layout);
  binding.piece_games_ = binding.layout_.rows;
  size_t memory_bytes = 0;
  for (const Input& input : binding.layout_.inputs) {
    if (input.role == Role::kState) binding.signature_.set_sees_state(true);
    if (input.role == Role::kPixels) binding.signature_.set_sees_pixels(true);
    if (input.role == Role::kObjects) {
      binding.signature_.set_objects(static_cast<int32_t>(input.tensor.shape.rbegin()[1]));
    }
    if (!IsObservation(input.role)) memory_bytes += binding.GameBytes(input);
  }
  binding.signature_.set_memory_bytes(static_cast<int32_t>(memory_bytes));
  sample.set_rows(1);
  sample.mutable_memory()->assign(memory_bytes, '\0');
  std::vector<Tensor> fed = binding.Feed(sample, 0);
  XW_ASSIGN_OR_RETURN(std::vector<Tensor> outputs,
                      binding.session_.Run(fed, binding.session_.outputs()));
  for (Tensor& output : outputs) std::string().swap(output.data);
  XW_RETURN_IF_ERROR(binding.ChooseOutputs(std::move(outputs), discrete));
  return binding;
}

absl::Status Binding::ChooseOutputs(std::vector<Tensor> unused, bool discrete) {
  std::vector<Tensor> memories;
  for (const Input& input : layout_.inputs) {
    if (input.role == Role::kMemory) memories.push_back(input.tensor);
  }
  std::map<std::string, std::optional<Tensor>> next;  // The key is the name of a memory's input.
  for (const auto stem : {Stem, ShortStem}) {
    for (const Tensor& memory : memories) {
      if (next[memory.name] || stem(memory.name).empty()) continue;
      next[memory.name] = Take(unused, [&](const Tensor& output) {
        return stem(output.name) == stem(memory.name) && CanFollow(output, memory);
      });
    }
  }
  const auto width = [&](const Tensor& output) {
    return ActionWidth(output, layout_.rows, discrete);
  };
  std::optional<Tensor> action = Take(unused, width);
  if (!action) action = Take(unused, [](const Tensor& /*first*/) { return true; });
  if (!action) {
    return Invalid("the model has no output for the action that is not an input's next value");
  }
  expected_ = {*action};

  // Without names, the memories must come out in the order in which they went in.
  std::vector<Tensor> unnamed;
  for (const Tensor& memory : memories) {
    std::optional<Tensor>& output = next[memory.name];
    if (!output) {
      // The order is no evidence for what is more likely a flag, a reward or a mask.
      if (std::cmp_equal(Elements(memory.shape), layout_.rows) ||
          NameHas(memory.name, {"mask", "reward", "action"})) {
        return NoNextValue(memory);
      }
      unnamed.push_back(memory);
      output = Take(unused, [&](const Tensor& each) { return CanFollow(each, memory); });
    }
    if (!output) return NoNextValue(memory);
    expected_.push_back(*output);
  }
  for (const Tensor& memory : unnamed) {
    if (!Take(unused, [&](const Tensor& each) { return CanFollow(each, memory); })) continue;
    return Invalid("several outputs could be the next value of the model's input '", memory.name,
                   "'; call the right one 'next_", memory.name, "'");
  }
  if (width(*action) == 0) {
    return Invalid("for ", layout_.rows, " games the model's output ", Describe(*action), ", but ",
                   discrete ? "discrete actions need 36 scores or one integer"
                            : "continuous actions need 4 floats",
                   " for each");
  }
  signature_.set_outputs(width(*action));
  for (const Tensor& output : expected_) outputs_.push_back(output.name);
  return absl::OkStatus();
}

size_t Binding::GameBytes(const Input& input) const {
  return Elements(input.tensor.shape) / layout_.rows * ElementBytes(HeldAs(input));
}

std::vector<Tensor> Binding::Feed(const Run& run, int first) const {
  const int games = std::min(piece_games_, run.rows() - first);
  const char* memory = run.memory().data();
  std::vector<Tensor> fed;
  for (const Input& input : layout_.inputs) {
    const size_t bytes = GameBytes(input);
    const size_t stride = IsObservation(input.role) ? bytes : signature_.memory_bytes();
    const char* from = IsObservation(input.role) ? ObservationIn(run, input.role).data()
                                                 : std::exchange(memory, memory + bytes);
    std::string data;
    data.reserve(layout_.rows * bytes);
    for (size_t at = 0, part = bytes / input.parts; at < bytes; at += part) {
      for (int row = 0; row < layout_.rows; ++row) {
        data.append(from + (first + (row < games ? row : 0)) * stride + at, part);
      }
    }
    if (input.planes > 1) data = ToPlanes(data, bytes, input.planes);
    // The memory says whether the model has seen a step, since a new one is all zeros.
    if (input.role == Role::kStart) std::ranges::transform(data, data.begin(), std::logical_not());
    fed.emplace_back(input.tensor).data =
        Convert(std::move(data), HeldAs(input), input.tensor.type);
  }
  return fed;
}

absl::Status Binding::RunPiece(const Run& run, int first, char* outputs, char* memory) const {
  std::vector<Tensor> fed = Feed(run, first);
  XW_ASSIGN_OR_RETURN(std::vector<Tensor> got, session_.Run(fed, outputs_));
  for (size_t i = 0; i < got.size(); ++i) {
    if (got[i].shape != expected_[i].shape || got[i].type != expected_[i].type) {
      return Invalid("the model's output has changed its shape: ", Describe(got[i]));
    }
  }
  const size_t games = std::min(piece_games_, run.rows() - first);
  const size_t action_bytes = sizeof(float) * signature_.outputs();
  Convert(std::move(got[0].data), got[0].type, Type::kFloat32)
      .copy(outputs + first * action_bytes, games * action_bytes);

  const size_t stride = signature_.memory_bytes();
  char* to = memory + first * stride;
  auto output = got.begin();
  for (const Input& input : layout_.inputs) {
    if (IsObservation(input.role)) continue;
    const size_t part = GameBytes(input) / input.parts;
    std::string next(layout_.rows * GameBytes(input), '\1');
    if (input.role == Role::kMemory) {
      ++output;
      next = Convert(std::move(output->data), output->type, input.tensor.type);
    }
    for (size_t index = 0; index < input.parts; ++index, to += part) {
      for (size_t row = 0; row < games; ++row) {
        next.copy(to + row * stride, part, (index * layout_.rows + row) * part);
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace xworld::onnx
