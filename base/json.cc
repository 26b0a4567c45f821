#include "base/json.h"

#include "absl/log/check.h"
#include "absl/strings/ascii.h"
#include "base/status.h"
#include "base/utf8.h"
#include "google/protobuf/util/json_util.h"

namespace xworld {

std::string ToJson(const google::protobuf::Message& message, Quotes quotes) {
  google::protobuf::util::JsonPrintOptions options;
  options.unquote_int64_if_possible = quotes == Quotes::kWhereNeeded;
  options.add_whitespace = true;
  options.always_print_fields_with_no_presence = true;
  options.preserve_proto_field_names = true;
  std::string json;
  CHECK_OK(google::protobuf::util::MessageToJsonString(message, &json, options));
  return json;
}

absl::Status ParseJson(std::string_view json, google::protobuf::Message& message) {
  google::protobuf::util::JsonParseOptions options;
  options.ignore_unknown_fields = true;
  absl::Status parsed =
      google::protobuf::util::JsonStringToMessage(WithoutBom(json), &message, options);
  if (parsed.ok()) return parsed;
  // The message ends with the place and the cause, after a path that can be very long.
  std::string said(parsed.message());
  absl::RemoveExtraAsciiWhitespace(&said);
  return Invalid(said.size() > 300 ? "..." + said.substr(said.size() - 300) : said);
}

absl::Status ParseStoredJson(std::string_view json, google::protobuf::Message& message) {
  const absl::Status parsed = ParseJson(json, message);  // The version says if it skipped too much.
  const int version = message.GetReflection()->GetInt32(
      message, message.GetDescriptor()->FindFieldByName("format_version"));
  if (version > 0) {
    return Invalid("its format ", version, " is newer than this release's; upgrade XWorld");
  }
  return Within("it is damaged", parsed);
}

}  // namespace xworld
