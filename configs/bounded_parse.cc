#include "configs/bounded_parse.h"

#include <climits>
#include <cstdint>

#include "configs/status.h"
#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/wire_format_lite.h"

namespace xworld {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::io::CodedInputStream;
using Wire = google::protobuf::internal::WireFormatLite;

constexpr size_t kBytesPerObject = 48;  // Its header, its allocation and the pointer to it.
constexpr size_t kBytesPerField = 8;

// Takes the fields up to the stream's limit off `room`. False if they are malformed or do not fit.
// None of our messages holds one of its own type, so the depth is bounded.
bool Measure(CodedInputStream& in, const Descriptor& type, int64_t& room) {
  while (room >= 0 && in.BytesUntilLimit() > 0) {
    const uint32_t tag = in.ReadTag();
    const FieldDescriptor* field = type.FindFieldByNumber(Wire::GetTagFieldNumber(tag));
    const Wire::WireType wire = Wire::GetTagWireType(tag);
    if (wire == Wire::WIRETYPE_START_GROUP) return false;
    if (wire != Wire::WIRETYPE_LENGTH_DELIMITED) {
      // Even a value that only replaces an earlier one counts, since it takes time.
      room -= field == nullptr ? kBytesPerObject : field->is_repeated() ? kBytesPerField : 2;
      if (!Wire::SkipField(&in, tag)) return false;
      continue;
    }
    int size = 0;
    if (!in.ReadVarintSizeAsInt(&size) || size > in.BytesUntilLimit()) return false;
    room -= kBytesPerObject;
    if (field == nullptr || field->message_type() == nullptr) {
      // The shortest number of a packed list is one byte.
      room -= size * static_cast<int64_t>(field != nullptr && field->is_packable() ? 8 : 1);
      in.Skip(size);
      continue;
    }
    room -= kBytesPerField * field->message_type()->field_count();
    const CodedInputStream::Limit outer = in.PushLimit(size);
    if (!Measure(in, *field->message_type(), room)) return false;
    in.PopLimit(outer);
  }
  return room >= 0;
}

absl::Status Malformed(const Descriptor& type) {
  return Invalid("the data is corrupt: it is no ", type.name(), " message");
}

}  // namespace

absl::StatusOr<size_t> ParsedSize(std::string_view bytes, const Descriptor& type,
                                  size_t max_memory) {
  auto room = static_cast<int64_t>(max_memory);
  if (bytes.size() >= INT_MAX) return Malformed(type);
  // The stream's own limit is the end of the bytes.
  CodedInputStream in(reinterpret_cast<const uint8_t*>(bytes.data()),
                      static_cast<int>(bytes.size()));
  if (Measure(in, type, room)) return max_memory - room;
  if (room >= 0) return Malformed(type);
  return absl::ResourceExhaustedError(absl::StrCat("the ", type.name(),
                                                   " has too many parts: they would take over ",
                                                   max_memory >> 10, " KiB of memory"));
}

absl::Status ParseBounded(std::string_view bytes, size_t max_memory,
                          google::protobuf::Message& message) {
  XW_RETURN_IF_ERROR(ParsedSize(bytes, *message.GetDescriptor(), max_memory).status());
  return message.ParseFromString(bytes) ? absl::OkStatus() : Malformed(*message.GetDescriptor());
}

}  // namespace xworld
