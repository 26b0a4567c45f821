#include "base/differences.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "google/protobuf/text_format.h"

namespace xworld {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

constexpr size_t kMostDifferences = 20;
constexpr size_t kLongestValue = 200;

// Gives a field's value as text. Of a list of messages it gives only the length.
std::string ValueOf(const Message& message, const FieldDescriptor& field) {
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  if (field.has_presence() && !reflection.HasField(message, &field)) return "missing";
  const int count = field.is_repeated() ? reflection.FieldSize(message, &field) : 1;
  if (field.message_type() != nullptr) {
    return field.is_repeated() ? absl::StrCat("a list of ", count) : "present";
  }
  std::vector<std::string> values(count);
  for (int i = 0; i < count; ++i) {
    google::protobuf::TextFormat::PrintFieldValueToString(message, &field,
                                                          field.is_repeated() ? i : -1, &values[i]);
    if (field.enum_type() != nullptr) absl::AsciiStrToLower(&values[i]);
  }
  return field.is_repeated() ? "[" + absl::StrJoin(values, ", ") + "]" : values[0];
}

void Collect(const Message& first, const Message& second, const std::string& prefix,
             std::vector<Difference>& found) {
  if (first.SerializeAsString() == second.SerializeAsString()) return;
  const google::protobuf::Reflection& reflection = *first.GetReflection();
  for (int i = 0; i < first.GetDescriptor()->field_count() && found.size() < kMostDifferences;
       ++i) {
    const FieldDescriptor* field = first.GetDescriptor()->field(i);
    const std::string key = absl::StrCat(prefix, field->name());
    const std::string one = ValueOf(first, *field);
    const std::string other = ValueOf(second, *field);
    if (one != other) {
      found.push_back({key, one.substr(0, kLongestValue), other.substr(0, kLongestValue)});
    } else if (field->message_type() != nullptr && field->is_repeated()) {
      for (int at = 0; at < reflection.FieldSize(first, field); ++at) {
        Collect(reflection.GetRepeatedMessage(first, field, at),
                reflection.GetRepeatedMessage(second, field, at), absl::StrCat(key, "[", at, "]."),
                found);
      }
    } else if (field->message_type() != nullptr) {
      Collect(reflection.GetMessage(first, field), reflection.GetMessage(second, field), key + ".",
              found);
    }
  }
}

}  // namespace

std::vector<Difference> Differences(const Message& first, const Message& second) {
  std::vector<Difference> found;
  Collect(first, second, "", found);
  return found;
}

std::string Differences(const Message& first, std::string_view first_name, const Message& second,
                        std::string_view second_name) {
  return absl::StrJoin(Differences(first, second), "\n",
                       [&](std::string* out, const Difference& d) {
                         absl::StrAppend(out, d.key, " is ", d.first, " in ", first_name, ", but ",
                                         d.second, " in ", second_name);
                       });
}

absl::Status CheckSame(const Message& first, std::string_view first_name, const Message& second,
                       std::string_view second_name) {
  const std::string lines = Differences(first, first_name, second, second_name);
  if (lines.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(lines.substr(0, lines.find('\n')));
}

}  // namespace xworld
