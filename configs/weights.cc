#include "configs/weights.h"

#include <cmath>
#include <vector>

#include "base/status.h"

namespace xworld {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

constexpr double kMaxWeight = 1e6;

bool IsFloat(const FieldDescriptor* field) {
  return field->cpp_type() == FieldDescriptor::CPPTYPE_FLOAT;
}

}  // namespace

absl::Status CheckWeights(std::string_view name, const Message& weights) {
  const google::protobuf::Reflection& reflection = *weights.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  reflection.ListFields(weights, &fields);
  for (const FieldDescriptor* field : fields) {
    const double value =
        IsFloat(field) ? reflection.GetFloat(weights, field) : reflection.GetDouble(weights, field);
    if (std::abs(value) <= kMaxWeight) continue;
    return CheckRange(absl::StrCat(name, field->name()), value, -kMaxWeight, kMaxWeight);
  }
  return absl::OkStatus();
}

TermWeights FloatWeights(const Message& weights) {
  const google::protobuf::Reflection& reflection = *weights.GetReflection();
  const google::protobuf::Descriptor& type = *weights.GetDescriptor();
  TermWeights values = {};
  for (int i = 0; i < type.field_count(); ++i) {
    if (IsFloat(type.field(i))) values[i] = reflection.GetFloat(weights, type.field(i));
  }
  return values;
}

void SetFloatWeights(const TermWeights& values, Message& weights) {
  const google::protobuf::Reflection& reflection = *weights.GetReflection();
  const google::protobuf::Descriptor& type = *weights.GetDescriptor();
  for (int i = 0; i < type.field_count(); ++i) {
    if (!IsFloat(type.field(i))) continue;
    values[i] == 0 ? reflection.ClearField(&weights, type.field(i))
                   : reflection.SetFloat(&weights, type.field(i), values[i]);
  }
}

void SetWeights(const TermWeights& reward, const TermWeights& cost, v1::Config& config) {
  SetFloatWeights(reward, *config.mutable_reward());
  cost == TermWeights{} ? config.clear_cost() : SetFloatWeights(cost, *config.mutable_cost());
}

}  // namespace xworld
