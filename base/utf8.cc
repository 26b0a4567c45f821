#include "base/utf8.h"

#include <iconv.h>

#include <cstring>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "utf8_validity.h"

namespace xworld {
namespace {

// Whatever cannot be converted becomes question marks, for the text's parser to refuse.
std::string Convert(std::string_view bytes, const char* from, const char* to) {
  std::string text(4 * bytes.size(), '?');
  char* in = const_cast<char*>(bytes.data());
  char* out = text.data();
  size_t unread = bytes.size();
  size_t room = text.size();
  iconv_t converter = iconv_open(to, from);
  iconv(converter, &in, &unread, &out, &room);
  iconv_close(converter);
  return text.substr(0, text.size() - room + unread / 2);
}

// `Unit` is a code unit of the `encoding`, and `format` says how to escape one.
template <typename Unit>
std::string Escape(std::string_view text, const char* encoding,
                   const absl::FormatSpec<uint32_t>& format) {
  const std::string units = Convert(AsUtf8(text), "UTF-8", encoding);
  std::string ascii;
  for (size_t at = 0; at < units.size(); at += sizeof(Unit)) {
    Unit unit;
    std::memcpy(&unit, &units[at], sizeof(unit));
    if (unit < 0x80) {
      ascii += static_cast<char>(unit);
    } else {
      absl::StrAppendFormat(&ascii, format, uint32_t{unit});
    }
  }
  return ascii;
}

}  // namespace

std::string DecodeText(std::string_view bytes) {
  const bool wide = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
  return wide ? Convert(bytes, "UTF-16", "UTF-8") : std::string(WithoutBom(bytes));
}

std::string AsUtf8(std::string_view text) {
  std::string result(text);
  for (size_t at = 0; at < result.size();) {
    at += utf8_range::SpanStructurallyValid(std::string_view(result).substr(at));
    if (at < result.size()) result[at] = '?';
  }
  return result;
}

std::string Printable(std::string_view text, std::string_view kept) {
  std::string result;
  for (const char byte : AsUtf8(text)) {
    // A terminal obeys those from U+0080 to U+009F too.
    const bool high = result.ends_with('\xC2') && (byte & 0xE0) == 0x80;
    if (high) result.pop_back();
    if (high || (absl::ascii_iscntrl(byte) && !absl::StrContains(kept, byte))) {
      absl::StrAppendFormat(&result, "\\x%02x", byte & 0xFF);
    } else {
      result += byte;
    }
  }
  return result;
}

std::string AsciiHtml(std::string_view html) { return Escape<uint32_t>(html, "UTF-32LE", "&#%d;"); }

std::string AsciiJson(std::string_view json) {
  return Escape<uint16_t>(json, "UTF-16LE", "\\u%04x");
}

}  // namespace xworld
