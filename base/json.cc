#include "base/json.h"

#include "absl/log/check.h"
#include "absl/strings/ascii.h"
#include "base/status.h"
#include "base/utf8.h"
#include "google/protobuf/util/json_util.h"
#include "google/protobuf/util/message_differencer.h"

namespace xworld {

std::string ToJson(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.add_whitespace = true;
  options.always_print_fields_with_no_presence = true;
  options.preserve_proto_field_names = true;
  std::string json;
  CHECK_OK(google::protobuf::util::MessageToJsonString(message, &json, options));
  return json;
}

absl::Status ParseStoredJson(std::string_view json, google::protobuf::Message& message) {
  google::protobuf::util::JsonParseOptions options;
  options.ignore_unknown_fields = true;  // The version says whether they matter.
  const absl::Status parsed =
      google::protobuf::util::JsonStringToMessage(WithoutBom(json), &message, options);
  const int version = message.GetReflection()->GetInt32(
      message, message.GetDescriptor()->FindFieldByName("format_version"));
  if (version > 0) {
    return Invalid("its format ", version, " is newer than this release's; upgrade XWorld");
  }
  return Within("it is damaged", parsed);
}

std::string Differences(const google::protobuf::Message& from,
                        const google::protobuf::Message& to) {
  std::string lines;
  {
    // It finishes its report as it goes away.
    google::protobuf::util::MessageDifferencer differencer;
    differencer.ReportDifferencesToString(&lines);
    differencer.Compare(from, to);
  }
  return std::string(absl::StripAsciiWhitespace(lines));
}

}  // namespace xworld
