// Messages as text for people and their tools.

#ifndef XWORLD_BASE_JSON_H_
#define XWORLD_BASE_JSON_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "google/protobuf/message.h"

namespace xworld {

// Protobuf quotes all 64-bit integers. kWhereNeeded quotes only those that a double cannot hold.
enum class Quotes : uint8_t { kAlways, kWhereNeeded };
// Prints every field, under its name in the .proto file.
std::string ToJson(const google::protobuf::Message& message, Quotes quotes = Quotes::kAlways);

// An error says where and why. Unknown fields are skipped.
absl::Status ParseJson(std::string_view json, google::protobuf::Message& message);

// Parses a message that has a `format_version`, and refuses any version after 0.
absl::Status ParseStoredJson(std::string_view json, google::protobuf::Message& message);

}  // namespace xworld

#endif  // XWORLD_BASE_JSON_H_
