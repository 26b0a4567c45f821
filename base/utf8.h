// Users' bytes as text.

#ifndef XWORLD_BASE_UTF8_H_
#define XWORLD_BASE_UTF8_H_

#include <string>
#include <string_view>

namespace xworld {

// Drops the byte order mark that some editors put first.
inline std::string_view WithoutBom(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

// A text file's content as UTF-8. Windows tools write UTF-16, with a byte order mark.
std::string DecodeText(std::string_view bytes);

// Puts a question mark for each byte that is not valid UTF-8.
std::string AsUtf8(std::string_view text);

// Spells out the control codes that a terminal would obey, such as \x1b, but for those in `kept`.
std::string Printable(std::string_view text, std::string_view kept = "");

// These escape all that is not ASCII, so that a page reads the same under any charset.
std::string AsciiHtml(std::string_view html);
std::string AsciiJson(std::string_view json);

}  // namespace xworld

#endif  // XWORLD_BASE_UTF8_H_
