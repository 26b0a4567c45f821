#include "eval/report/escape.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/utf8.h"

namespace xworld {

std::string EscapeHtml(std::string_view text) {
  std::string escaped = absl::StrReplaceAll(
      text, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}});
  // XML has no way to write most of these.
  std::ranges::replace_if(
      escaped, [](char letter) { return absl::ascii_iscntrl(letter) && letter != '\n'; }, ' ');
  return AsciiHtml(escaped);
}

std::string TextCell(std::string_view text) {
  // A spreadsheet takes a cell that starts with one of these for a formula, unless a quote comes
  // first.
  const bool formula = absl::StripLeadingAsciiWhitespace(text).find_first_of("=+-@") == 0;
  return absl::StrCat("\"", formula ? "'" : "", absl::StrReplaceAll(text, {{"\"", "\"\""}}), "\"");
}

}  // namespace xworld
