// Users' bytes as text.

#ifndef XWORLD_BASE_UTF8_H_
#define XWORLD_BASE_UTF8_H_

#include <iconv.h>

#include <string>
#include <string_view>

#include "utf8_validity.h"

namespace xworld {

// Without the byte order mark that some editors put first.
inline std::string_view WithoutBom(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

// A text file's content as UTF-8. Windows tools write UTF-16, with a byte order mark. Whatever
// cannot be converted becomes a question mark, for the text's parser to refuse.
inline std::string DecodeText(std::string_view bytes) {
  if (!bytes.starts_with("\xFF\xFE") && !bytes.starts_with("\xFE\xFF")) {
    return std::string(WithoutBom(bytes));
  }
  std::string text(2 * bytes.size(), '?');
  char* in = const_cast<char*>(bytes.data());
  char* out = text.data();
  size_t unread = bytes.size();
  size_t room = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  iconv(converter, &in, &unread, &out, &room);
  iconv_close(converter);
  return text.substr(0, text.size() - room + unread / 2);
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
