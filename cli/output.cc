#include "cli/output.h"

#include <algorithm>
#include <iostream>

#include "absl/log/check.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "google/protobuf/util/json_util.h"

namespace xworld::cli {

std::string Grouped(double value) {
  std::string text = absl::StrFormat("%.0f", value);
  for (auto at = std::ssize(text) - 3; at > 0 && absl::ascii_isdigit(text[at - 1]); at -= 3) {
    text.insert(at, ",");
  }
  return text;
}

void PrintTable(const std::vector<std::vector<std::string>>& rows) {
  std::vector<int> widths(rows.front().size());
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], static_cast<int>(row[i].size()));
    }
  }
  for (const auto& row : rows) {
    std::cout << absl::StrFormat("%-*s", widths[0], row[0]);
    for (size_t i = 1; i < row.size(); ++i) {
      std::cout << absl::StrFormat("  %*s", widths[i], row[i]);
    }
    std::cout << "\n";
  }
}

void PrintJson(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.add_whitespace = true;
  options.always_print_fields_with_no_presence = true;
  options.preserve_proto_field_names = true;
  std::string json;
  CHECK_OK(google::protobuf::util::MessageToJsonString(message, &json, options));
  std::cout << json;
}

}  // namespace xworld::cli
