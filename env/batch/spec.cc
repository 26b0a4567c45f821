#include "env/batch/spec.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <type_traits>
#include <vector>

#include "absl/strings/str_join.h"
#include "base/status.h"
#include "configs/config.h"
#include "env/observation/observation.h"
#include "env/rules/controls.h"
#include "env/rules/terms.h"

namespace xworld {
namespace {

template <typename Type>
constexpr std::string_view DtypeOf() {
  if (std::is_same_v<Type, bool>) return "bool";
  if (std::is_same_v<Type, uint8_t>) return "uint8";
  if (std::is_same_v<Type, int32_t>) return "int32";
  if (std::is_same_v<Type, uint64_t>) return "uint64";
  return std::is_same_v<Type, float> ? "float32" : "float64";
}

struct ColumnType {
  std::string_view name;
  std::string_view dtype;
};

#define XW_COLUMN_TYPE(name, Type) ColumnType{#name, DtypeOf<Type>()},
constexpr std::array kColumnTypes = {XW_COLUMNS(XW_COLUMN_TYPE)};
#undef XW_COLUMN_TYPE

void DescribeAction(const v1::Config& config, v1::TensorSpec& action) {
  action.set_name("action");
  if (config.action() == v1::Config::DISCRETE) {
    action.set_dtype(DtypeOf<int32_t>());
    action.add_low(0);
    action.add_high(kDiscreteActions - 1);
    return;
  }
  action.set_dtype(DtypeOf<float>());
  action.add_shape(kContinuousActionSize);
  action.add_low(-1);
  action.add_high(1);
  for (const char* name : {"steer", "pedal", "jump", "boost"}) action.add_elements(name);
}

void DescribeElement(const auto& element, v1::TensorSpec& tensor) {
  tensor.add_elements(element.name);
  tensor.add_units(element.unit);
  tensor.add_low(element.low);
  tensor.add_high(element.high);
}

void DescribeState(const v1::Config& config, v1::TensorSpec& state) {
  state.add_shape(obs::Size(StateVersion(config)));
  for (const obs::Element& element : obs::Elements(StateVersion(config))) {
    DescribeElement(element, state);
  }
}

void DescribeObjects(const v1::Config& config, v1::TensorSpec& objects) {
  static_assert(kMaxObjects == obs::kMostObjects);
  objects.add_shape(MaxObjects(config));
  objects.add_shape(obs::kObjectSize);
  for (const obs::Feature& feature : obs::kObject) DescribeElement(feature, objects);
}

void DescribePixels(const v1::Config::Camera& camera, v1::TensorSpec& pixels) {
  const bool rgb = std::ranges::count(camera.channels(), v1::Config::Camera::RGB) > 0;
  for (const int extent :
       {camera.height(), camera.width(), camera.channels_size() + (rgb ? 2 : 0)}) {
    pixels.add_shape(extent);
  }
  pixels.add_low(0);
  pixels.add_high(255);
}

bool HasColumn(const v1::Spec& spec, std::string_view name) {
  const v1::Config::Observation observation = spec.config().observation();
  if (name == "state") return observation != v1::Config::PIXELS;
  if (name == "pixels") return HasPixels(observation);
  if (name == "objects" || name == "mask") return observation == v1::Config::OBJECTS;
  if (name == "running" || name == "place") return spec.all_players() || Players(spec.config()) > 1;
  return name != "terms" && name != "cost";
}

void AddColumn(const ColumnType& column, v1::Spec& spec) {
  const v1::Config& config = spec.config();
  v1::TensorSpec& result = *spec.add_results();
  if (spec.all_players()) result.add_shape(Players(config));
  result.set_name(column.name);
  const bool halves = config.observation_dtype() == v1::Config::FLOAT16 &&
                      (column.name == "state" || column.name == "objects");
  result.set_dtype(halves ? "float16" : column.dtype);
  if (column.name == "state") DescribeState(config, result);
  if (column.name == "pixels") DescribePixels(config.camera(), result);
  if (column.name == "objects") DescribeObjects(config, result);
  if (column.name == "mask") {
    result.add_shape(MaxObjects(config));
    result.add_low(0);
    result.add_high(1);
  }
  if (column.name != "terms") return;
  result.add_shape(kTermCount);
  for (const std::string_view name : kTermNames) result.add_elements(name);
}

}  // namespace

int StateVersion(const v1::Config& config) {
  return config.observation() == v1::Config::OBJECTS ? obs::kWithoutBodies
                                                     : config.observation_version();
}

v1::Spec MakeSpec(const v1::Config& config, int num_envs, v1::Autoreset autoreset,
                  bool all_players) {
  v1::Spec spec;
  spec.set_num_envs(num_envs);
  *spec.mutable_config() = config;
  spec.set_autoreset(autoreset);
  spec.set_all_players(all_players);
  if (all_players) spec.mutable_action()->add_shape(Players(config));
  DescribeAction(config, *spec.mutable_action());
  for (const ColumnType& column : kColumnTypes) {
    if (HasColumn(spec, column.name)) AddColumn(column, spec);
  }
  return spec;
}

void AddTermColumns(v1::Spec& spec) {
  for (const ColumnType& column : std::span(kColumnTypes).last(2)) AddColumn(column, spec);
}

int PlayersShown(const v1::Spec& spec) { return spec.all_players() ? Players(spec.config()) : 1; }

absl::Status KeepInfo(std::span<const std::string> keys, v1::Spec& spec) {
  AddTermColumns(spec);
  std::vector<std::string_view> unwanted;
  for (auto column = kColumnTypes.rbegin(); column->name != "truncated"; ++column) {
    if (std::ranges::count(spec.results(), column->name, &v1::TensorSpec::name) == 0) continue;
    unwanted.insert(unwanted.begin(), column->name);
  }
  for (const std::string& key : keys) {
    if (std::ranges::count(unwanted, key) > 0) continue;
    return Invalid("unknown info key '", key.substr(0, 100), "'; the keys are ",
                   absl::StrJoin(unwanted, ", "));
  }
  for (const std::string& key : keys) std::erase(unwanted, key);
  auto& results = *spec.mutable_results();
  for (auto result = results.begin(); result != results.end();) {
    result = std::ranges::count(unwanted, result->name()) > 0 ? results.erase(result) : result + 1;
  }
  return absl::OkStatus();
}

size_t RowBytes(const v1::TensorSpec& tensor) {
  const std::string_view dtype = tensor.dtype();
  size_t bytes = dtype.ends_with("64")   ? 8
                 : dtype.ends_with("32") ? 4
                 : dtype.ends_with("16") ? 2
                                         : 1;
  for (const int32_t extent : tensor.shape()) bytes *= extent;
  return bytes;
}

}  // namespace xworld
