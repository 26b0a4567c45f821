#include "agents/onnx/layout.h"

#include <algorithm>
#include <array>
#include <span>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "base/status.h"
#include "configs/config.h"
#include "env/batch/spec.h"
#include "env/observation/observation.h"

namespace xworld::onnx {
namespace {

constexpr int kStateRows = 64;
constexpr int kMostPictureRows = 16;
constexpr int kPixelsPerPiece = 1 << 16;
constexpr int kMaxFixedRows = 1 << 16;
constexpr int kMaxMemory = 1 << 20;  // A game's memory has at most this many values.

bool IsFree(int64_t extent) { return extent < 0; }

// One form in which a model may take an observation.
struct Form {
  Role role;
  Tensor tensor;  // It is shaped for one game.
  int planes = 1;
};

std::array<Form, 3> FormsOf(const Config& config) {
  const v1::Spec both = MakeSpec(ReadAs(config, Config::BOTH), 1, v1::DISABLED);
  const auto shape_of = [&](std::string_view name) {
    const auto& shape = std::ranges::find(both.results(), name, &v1::TensorSpec::name)->shape();
    return Shape(shape.begin(), shape.end());
  };
  const Shape last = shape_of("pixels");
  const Shape first = {last[2], last[0], last[1]};
  return {{{Role::kPixels, {"pixels", Type::kUint8, last, ""}},
           {Role::kPixels, {"pixels", Type::kUint8, first, ""}, static_cast<int>(first[0])},
           {Role::kState, {"state", Type::kFloat32, shape_of("state"), ""}}}};
}

// Lists the axes before an observation's own.
std::span<const int64_t> Leading(const Tensor& input, const Form& form) {
  return std::span(input.shape).first(input.shape.size() - form.tensor.shape.size());
}

// One axis before the observation's own may hold the games, and the others must allow 1.
bool Fits(const Tensor& input, const Form& form) {
  const Shape& wanted = form.tensor.shape;
  if (input.type != form.tensor.type && !IsFloat(input.type)) return false;
  if (input.shape.size() < wanted.size()) return false;
  const auto allows = [](int64_t has, int64_t wants) { return IsFree(has) || has == wants; };
  if (!std::ranges::equal(std::span(input.shape).last(wanted.size()), wanted, allows)) return false;
  const std::span leading = Leading(input, form);
  return std::ranges::all_of(leading, [&](int64_t has) { return allows(has, 1); }) ||
         std::ranges::count(leading, 1) + 1 == std::ssize(leading);
}

bool MarksStart(const Tensor& input) {
  return NameHas(input.name, {"start", "isfirst", "isinit", "reset", "done"}) &&
         !NameHas(input.name, {"not", "non", "undone", "mask"}) && input.shape.size() <= 2 &&
         (input.shape.size() < 2 || std::ranges::count(input.shape, 1) > 0);
}

// Prefers an input that has the observation's name. One for which an output is named is more likely
// a memory, and so is taken only if the model has `no_other` observation.
const Tensor* FindObservation(const Session& session, const Form& form, const Tensor* other,
                              bool no_other) {
  std::vector<const Tensor*> fitting;
  for (const Tensor& input : session.inputs()) {
    const bool reserved = input.name == "memory" || input.name == "state" || input.name == "pixels";
    if (&input == other || MarksStart(input) || !Fits(input, form)) continue;
    if (reserved && input.name != form.tensor.name) continue;
    fitting.insert(reserved ? fitting.begin() : fitting.end(), &input);
  }
  for (const Tensor* input : fitting) {
    const std::string stem = ShortStem(input->name);
    const auto has_stem = [&](const Tensor& each) { return ShortStem(each.name) == stem; };
    const bool is_plain_name =
        input->name == form.tensor.name && std::ranges::count_if(session.inputs(), has_stem) > 1;
    if (stem.empty() || is_plain_name) return input;
    if (std::ranges::count(session.outputs(), stem, ShortStem) == 0) return input;
  }
  return no_other && !fitting.empty() ? fitting.front() : nullptr;
}

// The inputs that are observations, or else null.
struct Observations {
  const Tensor* pixels = nullptr;
  const Tensor* state = nullptr;
};

Observations FindObservations(const Session& session, std::span<const Form, 3> forms) {
  Observations found;
  for (const bool no_other : {false, true}) {
    found.pixels = FindObservation(session, forms[0], nullptr, no_other);
    if (!found.pixels) found.pixels = FindObservation(session, forms[1], nullptr, no_other);
    found.state = FindObservation(session, forms[2], found.pixels, no_other && !found.pixels);
    if (found.pixels || found.state) break;
  }
  return found;
}

// `wanted` is shaped for one game.
absl::Status DoesNotFit(const Tensor& input, Tensor wanted) {
  wanted.shape.insert(wanted.shape.begin(), -1);
  return Invalid("the model's input ", Describe(input), ", but ", Describe(wanted));
}

absl::Status NoObservation(const Session& session, std::span<const Form, 3> forms) {
  if (session.inputs().empty()) return Invalid("the model has no input for an observation");
  const Tensor& input = session.inputs().front();
  return DoesNotFit(input, forms[input.shape.size() > 3 || input.name == "pixels" ? 0 : 2].tensor);
}

// Gives the number of games that an observation's input is fixed to, or -1 if it is free.
int64_t RowsOf(const Tensor& input, const Form& form) {
  const std::span leading = Leading(input, form);
  const auto free = std::ranges::count_if(leading, IsFree);
  return free == 1 ? -1 : free > 1 ? 1 : static_cast<int64_t>(Elements(leading));
}

Input AsObservation(Tensor tensor, const Form& form, int rows) {
  std::ranges::copy_backward(form.tensor.shape, tensor.shape.end());
  std::ranges::replace_if(tensor.shape, IsFree, rows);
  return {.role = form.role, .tensor = std::move(tensor), .planes = form.planes};
}

// Lists the axes of a memory that could be the games'.
std::vector<size_t> AxesOfGames(const Shape& shape, int rows) {
  const bool has_free = std::ranges::any_of(shape, IsFree);
  if (!has_free && rows == 1) return {0};
  std::vector<size_t> axes;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (has_free ? IsFree(shape[axis]) : shape[axis] == rows) axes.push_back(axis);
  }
  return axes;
}

// Adds a layout for each axis of the memory that could be the games'.
absl::Status AddMemories(const Layout& observed, std::span<const Tensor> others,
                         std::vector<Layout>& layouts) {
  for (size_t choice = 0, choices = 1; choice < choices; ++choice) {
    Layout layout = observed;
    double values = 0;
    for (Tensor tensor : others) {
      const Role role = MarksStart(tensor) ? Role::kStart : Role::kMemory;
      const std::vector<size_t> axes = AxesOfGames(tensor.shape, layout.rows);
      if (axes.empty() || std::ranges::count_if(tensor.shape, IsFree) > 1) {
        return Invalid("the model's input ", Describe(tensor),
                       ", which leaves open which axis is the games'; ", kHowToMarkTheAxis);
      }
      choices = std::max(choices, axes.size());
      const size_t axis = axes[std::min(choice, axes.size() - 1)];
      std::ranges::replace_if(tensor.shape, IsFree, layout.rows);
      double own = 1.0 / layout.rows;
      for (const int64_t extent : tensor.shape) own *= static_cast<double>(extent);
      values += own;
      if (tensor.type == Type::kOther || own == 0 || values > kMaxMemory + 0.5) {
        return Invalid("the model's input ", Describe(tensor), ", but its memory must have 1 to ",
                       kMaxMemory, " numbers for each game");
      }
      const size_t parts = Elements(std::span(tensor.shape).first(axis));
      layout.inputs.push_back({.role = role, .tensor = std::move(tensor), .parts = parts});
    }
    layouts.push_back(std::move(layout));
  }
  return absl::OkStatus();
}

struct ObservationInput {
  const Tensor* input;
  Form form;
};

// Adds the layouts with these observations, and keeps the first reason why one is impossible.
void AddLayouts(const Session& session, std::span<const ObservationInput> observations,
                int free_rows, std::vector<Layout>& layouts, absl::Status& refusal) {
  std::vector<Tensor> others;
  for (const Tensor& input : session.inputs()) {
    if (std::ranges::count(observations, &input, &ObservationInput::input) == 0) {
      others.push_back(input);
    }
  }
  int64_t fixed = -1;
  for (const auto& [input, form] : observations) fixed = std::max(fixed, RowsOf(*input, form));
  if (fixed == 0 || fixed > kMaxFixedRows) {
    return refusal.Update(CheckRange("the model's first axis", fixed, 1, kMaxFixedRows));
  }
  // An exporter may call an axis free and still build one game into the graph.
  for (const int rows : {IsFree(fixed) ? free_rows : static_cast<int>(fixed), 1}) {
    Layout layout = {.rows = rows, .rows_are_fixed = !IsFree(fixed)};
    for (const auto& [input, form] : observations) {
      layout.inputs.push_back(AsObservation(*input, form, rows));
    }
    refusal.Update(AddMemories(layout, others, layouts));
    if (layout.rows_are_fixed || rows == 1) break;
  }
}

// These go by their names alone, and only the objects must be there.
absl::StatusOr<std::vector<ObservationInput>> FindObjects(const Session& session,
                                                          const Config& config) {
  const int64_t most = MaxObjects(config);
  std::vector<ObservationInput> found;
  for (Form form :
       {Form{Role::kState, {"state", Type::kFloat32, {obs::Size(obs::kWithoutBodies)}, ""}},
        Form{Role::kObjects, {"objects", Type::kFloat32, {most, obs::kObjectSize}, ""}},
        Form{Role::kMask, {"mask", Type::kBool, {most}, ""}}}) {
    const auto input = std::ranges::find(session.inputs(), form.tensor.name, &Tensor::name);
    if (input == session.inputs().end()) continue;
    if (form.role == Role::kMask && input->type != Type::kOther) form.tensor.type = input->type;
    if (!Fits(*input, form)) return DoesNotFit(*input, form.tensor);
    found.push_back({&*input, form});
  }
  return found;
}

}  // namespace

std::optional<Config> ObjectsConfig(const Session& session, const Config& batch) {
  const auto input = std::ranges::find(session.inputs(), "objects", &Tensor::name);
  if (input == session.inputs().end() || input->shape.size() < 2) return std::nullopt;
  Config config = ReadAs(batch, Config::OBJECTS);
  const int64_t most = input->shape.rbegin()[1];
  if (most >= 1 && most <= kMaxObjects) config.set_max_objects(static_cast<int32_t>(most));
  return config;
}

bool NameHas(std::string_view name, std::initializer_list<std::string_view> words) {
  const std::string stem = Stem(name);
  return std::ranges::any_of(words, [&](auto word) { return absl::StrContains(stem, word); });
}

std::string Stem(std::string_view name) {
  constexpr auto kDropped = std::to_array<std::string_view>(
      {"in", "input", "initial", "last", "prev", "out", "output", "final", "new", "next"});
  std::string stem;
  for (const std::string_view word : absl::StrSplit(name, absl::ByAnyChar("_.:/- "))) {
    const std::string lower = absl::AsciiStrToLower(word);
    if (std::ranges::count(kDropped, lower) == 0) stem += lower;
  }
  return std::ranges::any_of(stem, absl::ascii_isalpha) ? stem : "";
}

std::string ShortStem(std::string_view name) {
  const std::string stem = Stem(name);
  return stem.substr(0, stem.find_last_not_of("0123456789nt") + 1);
}

std::vector<int> PossibleVersions(const Session& session, const v1::Spec& spec) {
  std::vector<int> versions;
  Config config = spec.config();
  for (int version = 0; version < obs::kVersions; ++version) {
    config.set_observation_version(version);
    const auto [pixels, state] = FindObservations(session, FormsOf(config));
    // An input beside pixels that has the size of a later state may be a memory.
    if (state || (pixels && version == 0)) versions.push_back(version);
  }
  if (versions.empty()) versions.push_back(spec.config().observation_version());
  return versions;
}

absl::StatusOr<std::vector<Layout>> PossibleLayouts(const Session& session, const v1::Spec& spec) {
  std::vector<Layout> layouts;
  absl::Status refusal;
  if (spec.config().observation() == Config::OBJECTS) {
    XW_ASSIGN_OR_RETURN(const std::vector<ObservationInput> seen,
                        FindObjects(session, spec.config()));
    AddLayouts(session, seen, kStateRows, layouts, refusal);
    if (layouts.empty()) return refusal;
    return layouts;
  }
  const std::array forms = FormsOf(spec.config());
  const auto [pixels, state] = FindObservations(session, forms);
  if (!pixels && !state) return NoObservation(session, forms);
  if (pixels && spec.config().observation() == Config::STATE) {
    return Invalid("the model sees pixels, but the config's observation has none");
  }
  const Config::Camera& camera = spec.config().camera();
  const int free_rows =
      pixels ? std::clamp(kPixelsPerPiece / (camera.width() * camera.height()), 1, kMostPictureRows)
             : kStateRows;
  for (const Form& picture : std::span(forms).first(pixels ? 2 : 1)) {
    if (pixels && !Fits(*pixels, picture)) continue;
    std::vector<ObservationInput> seen;
    if (pixels) seen.push_back({pixels, picture});
    if (state) seen.push_back({state, forms[2]});
    AddLayouts(session, seen, free_rows, layouts, refusal);
  }
  if (layouts.empty()) return refusal;
  return layouts;
}

}  // namespace xworld::onnx
