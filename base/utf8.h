// Users' bytes as text.

#ifndef XWORLD_BASE_UTF8_H_
#define XWORLD_BASE_UTF8_H_

#include <string>
#include <string_view>

#include "utf8_validity.h"

namespace xworld {

// Without the byte order mark that some editors put first.
inline std::string_view WithoutBom(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

// Puts a question mark for each byte that is not valid UTF-8.
inline std::string AsUtf8(std::string_view text) {
  std::string result(text);
  for (size_t at = 0; at < result.size();) {
    at += utf8_range::SpanStructurallyValid(std::string_view(result).substr(at));
    if (at < result.size()) result[at] = '?';
  }
  return result;
}

}  // namespace xworld

#endif  // XWORLD_BASE_UTF8_H_
