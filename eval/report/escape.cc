#include "eval/report/escape.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "base/utf8.h"

namespace xworld {

namespace {

std::string TexOf(uint32_t code) {
  constexpr std::string_view kGreek[] = {
      "\\alpha",  "\\beta", "\\gamma", "\\delta",    "\\varepsilon", "\\zeta", "\\eta",
      "\\theta",  "\\iota", "\\kappa", "\\lambda",   "\\mu",         "\\nu",   "\\xi",
      "o",        "\\pi",   "\\rho",   "\\varsigma", "\\sigma",      "\\tau",  "\\upsilon",
      "\\varphi", "\\chi",  "\\psi",   "\\omega"};
  // These two spell the letters from U+00C0 on, and their small ones follow.
  constexpr std::string_view kLetters = "AAAAAA CEEEEIIII NOOOOO  UUUUY  ";
  constexpr std::string_view kAccents = R"(`'^~"r c`'^"`'^" ~`'^~"  `'^"'  )";
  if (code >= U'α' && code <= U'ω') return absl::StrCat("$", kGreek[code - U'α'], "$");
  if (code >= 0xC0 && code <= 0xFF && kLetters[code % 32] != ' ') {
    return absl::StrFormat("\\%c{%c}", kAccents[code % 32], kLetters[code % 32] + (code & 32));
  }
  if (code > '~') return absl::StrFormat("[U+%04X]", code);
  const char letter = static_cast<char>(std::max<uint32_t>(code, ' '));
  if (absl::StrContains("#$%&_{}", letter)) return absl::StrFormat("\\%c", letter);
  // The usual text font has other signs in these places, and the typewriter font has these.
  if (absl::StrContains("\\^~<>|\"`", letter)) return absl::StrFormat("\\texttt{\\char%d}", letter);
  return letter == '-' ? "-{}" : std::string(1, letter);  // Two would become a dash.
}

}  // namespace

std::string EscapeTex(std::string_view text) {
  constexpr size_t kLongest = 200;
  std::vector<uint32_t> codes;
  for (const unsigned char byte : AsUtf8(text)) {
    if ((byte & 0xC0) == 0x80) {
      codes.back() = codes.back() << 6 | (byte & 0x3F);
    } else {
      codes.push_back(byte & 0x7F >> std::countl_one(byte));
    }
  }
  std::string tex = "{";
  for (size_t i = 0; i < std::min(codes.size(), kLongest); ++i) tex += TexOf(codes[i]);
  return tex + (codes.size() > kLongest ? "\\dots}" : "}");
}

std::string EscapeHtml(std::string_view text) {
  std::string escaped = absl::StrReplaceAll(
      text, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}});
  // XML has no way to write most of these.
  std::ranges::replace_if(
      escaped, [](char letter) { return absl::ascii_iscntrl(letter) && letter != '\n'; }, ' ');
  return AsciiHtml(escaped);
}

std::string EscapeCsv(std::string_view text) {
  // A spreadsheet takes a cell that starts with one of these for a formula, unless a quote comes
  // first.
  const bool formula = absl::StripLeadingAsciiWhitespace(text).find_first_of("=+-@") == 0;
  return absl::StrCat("\"", formula ? "'" : "", absl::StrReplaceAll(text, {{"\"", "\"\""}}), "\"");
}

}  // namespace xworld
