// Users' text in a page.

#ifndef XWORLD_EVAL_REPORT_HTML_H_
#define XWORLD_EVAL_REPORT_HTML_H_

#include <string>
#include <string_view>

#include "absl/strings/str_replace.h"

namespace xworld {

// Fit for an element's text or a quoted attribute.
inline std::string EscapeHtml(std::string_view text) {
  return absl::StrReplaceAll(
      text, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}});
}

}  // namespace xworld

#endif  // XWORLD_EVAL_REPORT_HTML_H_
