#include "eval/report/document.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/utf8.h"
#include "eval/report/escape.h"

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

void Document::AddHeadline(std::string_view text) {
  absl::StrAppend(&text_, Printable(text), "\n\n");
  absl::StrAppend(&html_, "<p>", EscapeHtml(text), "</p>\n");
}

void Document::AddTables(const std::vector<Table>& tables) {
  for (const Table& table : tables) {
    absl::StrAppend(&text_, AsText(table), "\n");
    html_ += AsHtml(table);
  }
}

void Document::AddNote(std::string_view text) {
  absl::StrAppend(&text_, Printable(text, "\n"), "\n");
  absl::StrAppend(&html_, R"(<p class="note">)", EscapeHtml(text), "</p>\n");
}

void Document::AddPlots(const std::vector<File>& plots) {
  html_ += R"(<div class="plots">)";
  for (const File& plot : plots) {
    absl::StrAppend(&html_, "<figure>", plot.data, "</figure>\n");
    if (!plot.name.empty()) files_.push_back(plot);
  }
  html_ += "</div>\n";
}

void Document::AddSection(std::string_view heading, std::string_view html) {
  absl::StrAppend(&html_, "<h2>", EscapeHtml(heading), "</h2>\n", html);
}

std::string Document::AsHtml(const Table& table) {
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

void Document::AddFile(std::string_view name, std::string data) {
  files_.push_back({std::string(name), std::move(data)});
}

void Document::AddPage(std::string_view name, std::string_view title) {
  AddFile(name, absl::StrCat(kHead, "<title>", title, "</title>\n<h1>", title, "</h1>\n", html_,
                             "</html>\n"));
}

std::string Document::text() const {
  return std::string(absl::StripTrailingAsciiWhitespace(text_));
}

}  // namespace xworld
