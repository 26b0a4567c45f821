#include "eval/report/markup.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"

namespace xworld {
namespace {

constexpr std::string_view kHead = R"(<!doctype html>
<html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; font: 15px/1.45 system-ui, sans-serif }
body { max-width: 72rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
.table { overflow-x: auto; margin: 1.4rem 0 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .25rem .7rem; text-align: right; white-space: nowrap;
         border-bottom: 1px solid #8884 }
tr > :first-child { text-align: left; padding-left: 0 }
.plots, .moments { display: grid; gap: .6rem;
                   grid-template-columns: repeat(auto-fit, minmax(var(--least), 1fr)) }
.plots { --least: min(24rem, 100%); column-gap: 2rem }
.moments { --least: 14rem }
figure { margin: 0 }
img { width: 100%; display: block; border-radius: 4px }
figcaption, .note { font-size: .87rem; opacity: .85 }
svg { width: 100%; height: auto; max-width: 40rem }
</style>
)";

}  // namespace

std::string EscapeHtml(std::string_view text) {
  std::string escaped = absl::StrReplaceAll(
      text, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}});
  // XML has no way to write most of these.
  std::ranges::replace_if(
      escaped, [](char letter) { return absl::ascii_iscntrl(letter) && letter != '\n'; }, ' ');
  return escaped;
}

std::string AsHtml(const Table& table) {
  std::string html = R"(<div class="table"><table>)";
  for (const auto& row : table) {
    const std::string_view tag = &row == &table.front() ? "th" : "td";
    html += "<tr>";
    for (const std::string& cell : row) {
      absl::StrAppendFormat(&html, "<%s>%s</%s>", tag, EscapeHtml(cell), tag);
    }
    html += "</tr>\n";
  }
  return html + "</table></div>\n";
}

std::string HtmlFigure(std::string_view svg) {
  return absl::StrCat("<figure>", svg, "</figure>\n");
}

std::string HtmlPage(std::string_view title, std::string_view body) {
  return absl::StrCat(kHead, "<title>", title, "</title>\n<h1>", title, "</h1>\n", body,
                      "</html>\n");
}

std::string TextCell(std::string_view text) {
  // A spreadsheet takes a cell that starts with one of these for a formula, unless a quote comes
  // first.
  const bool formula = absl::StripLeadingAsciiWhitespace(text).find_first_of("=+-@") == 0;
  return absl::StrCat("\"", formula ? "'" : "", absl::StrReplaceAll(text, {{"\"", "\"\""}}), "\"");
}

void AddFile(v1::Files& files, std::string_view name, std::string data) {
  v1::Files::File& file = *files.add_files();
  file.set_name(name);
  file.set_data(std::move(data));
}

}  // namespace xworld
