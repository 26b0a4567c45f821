#include "base/bounded_parse.h"

#include <climits>
#include <cstdint>

#include "base/status.h"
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

absl::Status Malformed(const Descriptor& type) {
  return Invalid("the data is corrupt: it is no ", type.name(), " message");
}

const FieldDescriptor* FindField(const Descriptor& type, int number) {
  const bool in_order =
      number > 0 && number <= type.field_count() && type.field(number - 1)->number() == number;
  return in_order ? type.field(number - 1) : type.FindFieldByNumber(number);
}

// Takes the fields up to the stream's limit off `room`, and stops when that is used up. None of our
// messages holds one of its own type, so the depth is bounded.
absl::Status Measure(CodedInputStream& in, const Descriptor& type, std::string_view reader,
                     int64_t& room) {
  while (room >= 0) {
    const uint32_t tag = in.ReadTag();
    if (tag == 0) return in.ConsumedEntireMessage() ? absl::OkStatus() : Malformed(type);
    const int number = Wire::GetTagFieldNumber(tag);
    const FieldDescriptor* field = FindField(type, number);
    const Wire::WireType wire = Wire::GetTagWireType(tag);
    int size = 0;
    const bool whole = wire == Wire::WIRETYPE_LENGTH_DELIMITED
                           ? in.ReadVarintSizeAsInt(&size) && size <= in.BytesUntilLimit()
                           : wire != Wire::WIRETYPE_START_GROUP && Wire::SkipField(&in, tag);
    if (number == 0 || !whole) return Malformed(type);
    if (field == nullptr && type.IsReservedNumber(number)) {
      return Invalid("the client is older than the server, which no longer has ", type.name(),
                     " field number ", number, "; upgrade the client");
    }
    if (field == nullptr) {  // What a newer release wrote must not be dropped in silence.
      return Invalid(type.name(), " field number ", number, " is unknown to this release; upgrade ",
                     reader);
    }
    const bool packed = field->is_packable() && wire == Wire::WIRETYPE_LENGTH_DELIMITED;
    if (!packed &&
        wire != Wire::WireTypeForFieldType(static_cast<Wire::FieldType>(field->type()))) {
      return Malformed(type);
    }
    if (wire != Wire::WIRETYPE_LENGTH_DELIMITED) {
      // Even a value that only replaces an earlier one counts, since it takes time.
      room -= field->is_repeated() ? kBytesPerField : 2;
      continue;
    }
    room -= kBytesPerObject;
    const Descriptor* inner = field->message_type();
    if (inner == nullptr) {
      // The shortest number of a packed list is one byte.
      room -= size * static_cast<int64_t>(packed ? 8 : 1);
      in.Skip(size);
      continue;
    }
    room -= kBytesPerField * inner->field_count();
    const CodedInputStream::Limit outer = in.PushLimit(size);
    XW_RETURN_IF_ERROR(Measure(in, *inner, reader, room));
    in.PopLimit(outer);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<size_t> ParsedSize(std::string_view bytes, const Descriptor& type, size_t max_memory,
                                  std::string_view reader) {
  auto room = static_cast<int64_t>(max_memory);
  if (bytes.size() >= INT_MAX) return Malformed(type);
  // The stream's own limit is the end of the bytes.
  CodedInputStream in(reinterpret_cast<const uint8_t*>(bytes.data()),
                      static_cast<int>(bytes.size()));
  XW_RETURN_IF_ERROR(Measure(in, type, reader, room));
  if (room >= 0) return max_memory - room;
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
