// Keeps users' text as text in a page or a spreadsheet.

#ifndef XWORLD_EVAL_REPORT_ESCAPE_H_
#define XWORLD_EVAL_REPORT_ESCAPE_H_

#include <string>
#include <string_view>

namespace xworld {

// The result fits an element's text or a quoted attribute, in HTML or SVG.
std::string EscapeHtml(std::string_view text);

// The result is one cell of a CSV.
std::string TextCell(std::string_view text);

}  // namespace xworld

#endif  // XWORLD_EVAL_REPORT_ESCAPE_H_
