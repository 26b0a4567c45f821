// Parses outside bytes into a message. Two bytes can stand for an empty message that takes hundreds
// in memory, so the size of the input alone limits nothing.

#ifndef XWORLD_BASE_BOUNDED_PARSE_H_
#define XWORLD_BASE_BOUNDED_PARSE_H_

#include <cstddef>
#include <string_view>

#include "absl/status/statusor.h"
#include "google/protobuf/message.h"

namespace xworld {

// About how much memory `bytes` would take as a `type`. Refuses malformed bytes and unknown fields,
// and stops as soon as the figure passes `max_memory`. An unknown field's error asks to upgrade
// the `reader`.
absl::StatusOr<size_t> ParsedSize(std::string_view bytes, const google::protobuf::Descriptor& type,
                                  size_t max_memory, std::string_view reader = "XWorld");

absl::Status ParseBounded(std::string_view bytes, size_t max_memory,
                          google::protobuf::Message& message);

}  // namespace xworld

#endif  // XWORLD_BASE_BOUNDED_PARSE_H_
