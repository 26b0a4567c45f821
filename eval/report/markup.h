// Pages, spreadsheets and files, in which users' text stays text.

#ifndef XWORLD_EVAL_REPORT_MARKUP_H_
#define XWORLD_EVAL_REPORT_MARKUP_H_

#include <string>
#include <string_view>

#include "base/table.h"
#include "eval/report.pb.h"

namespace xworld {

// Fit for an element's text or a quoted attribute, in HTML or SVG.
std::string EscapeHtml(std::string_view text);

std::string AsHtml(const Table& table);
std::string HtmlFigure(std::string_view svg);

// One that needs no other file, and runs no script.
std::string HtmlPage(std::string_view title, std::string_view body);

// Of a CSV.
std::string TextCell(std::string_view text);

void AddFile(v1::Files& files, std::string_view name, std::string data);

}  // namespace xworld

#endif  // XWORLD_EVAL_REPORT_MARKUP_H_
