#include "cli/output.h"

#include <algorithm>
#include <iostream>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "eval/run_folder.h"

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

void PrintJson(const google::protobuf::Message& message) { std::cout << ToJson(message); }

}  // namespace xworld::cli
