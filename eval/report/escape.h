// Keeps users' text as text in a page, a spreadsheet or a paper.

#ifndef XWORLD_EVAL_REPORT_ESCAPE_H_
#define XWORLD_EVAL_REPORT_ESCAPE_H_

#include <string>
#include <string_view>

namespace xworld {

// The result fits an element's text or a quoted attribute, in HTML or SVG.
std::string EscapeHtml(std::string_view text);

// The result is one cell of a CSV.
std::string EscapeCsv(std::string_view text);

// The result is one group of ASCII that any LaTeX sets without a package, from at most 200 of the
// text's characters. One that LaTeX has no sign for shows as its number, such as [U+4E2D].
std::string EscapeTex(std::string_view text);

}  // namespace xworld

#endif  // XWORLD_EVAL_REPORT_ESCAPE_H_
