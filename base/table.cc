#include "base/table.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "base/utf8.h"

namespace xworld {

std::string Grouped(double value) {
  std::string text = absl::StrFormat("%.0f", value);
  for (auto at = std::ssize(text) - 3; at > 0 && absl::ascii_isdigit(text[at - 1]); at -= 3) {
    text.insert(at, ",");
  }
  return text;
}

std::string AsText(Table table) {
  std::vector<int> widths;
  for (auto& row : table) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) {
      row[i] = Printable(row[i]);
      widths[i] = std::max(widths[i], static_cast<int>(row[i].size()));
    }
  }
  std::string text;
  for (const auto& row : table) {
    absl::StrAppendFormat(&text, "%-*s", widths[0], row[0]);
    for (size_t i = 1; i < row.size(); ++i) {
      absl::StrAppendFormat(&text, "  %*s", widths[i], row[i]);
    }
    text += "\n";
  }
  return text;
}

}  // namespace xworld
