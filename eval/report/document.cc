#include "eval/report/document.h"

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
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
th, td { padding: .25rem .7rem; text-align: right; overflow-wrap: normal;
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

// The notebook has styles of its own for the rest. A plot is black, whatever the notebook's theme.
constexpr std::string_view kCellStyle = R"(<style>
.xworld .table { max-height: 30em; overflow: auto }
.xworld table { margin: .5em 0; table-layout: auto }
.xworld :is(th, td) { max-width: none; white-space: nowrap; text-align: right }
.xworld tr > :first-child { text-align: left }
.xworld :is(.note, figcaption) { font-size: .87em }
.xworld .plots img { display: inline; margin: 0 4px 4px 0; background: #fff; vertical-align: top }
.xworld .moments { display: grid; grid-template-columns: repeat(2, minmax(0, 320px)); gap: .5em }
.xworld figure { margin: 0 }
</style>)";

std::string NoteHtml(std::string_view text) {
  return absl::StrCat(R"(<p class="note">)", EscapeHtml(text), "</p>\n");
}

}  // namespace

void Document::AddHtml(std::string_view html) {
  html_ += html;
  cell_ += html;
}

void Document::AddHeadline(std::string_view text) {
  absl::StrAppend(&text_, Printable(text), "\n\n");
  AddHtml(absl::StrCat("<p>", EscapeHtml(text), "</p>\n"));
}

void Document::AddTables(const std::vector<Table>& tables) {
  for (const Table& table : tables) {
    absl::StrAppend(&text_, AsText(table), "\n");
    AddHtml(AsHtml(table));
  }
}

void Document::AddNote(std::string_view text) {
  absl::StrAppend(&text_, Printable(text, "\n"), "\n");
  AddHtml(NoteHtml(text));
}

void Document::AddPlots(const std::vector<File>& plots, std::string_view caption) {
  AddHtml(R"(<div class="plots">)");
  for (const File& plot : plots) {
    absl::StrAppend(&html_, "<figure>", plot.data, "</figure>\n");
    // A notebook that is not trusted keeps a picture, but not an svg element.
    absl::StrAppend(&cell_, R"(<img alt="A plot" src="data:image/svg+xml;base64,)",
                    absl::Base64Escape(plot.data), "\">\n");
    if (!plot.name.empty()) files_.push_back(plot);
  }
  AddHtml("</div>\n");
  if (!caption.empty()) AddHtml(NoteHtml(caption));
}

void Document::AddSection(std::string_view heading, std::string_view html) {
  absl::StrAppend(&html_, "<h2>", EscapeHtml(heading), "</h2>\n", html);
}

void Document::AddLinks(std::string_view heading, const std::vector<std::string>& folders,
                        std::string_view page) {
  std::string html = "<ul>\n";
  for (const std::string& folder : folders) {
    html += "<li><a href=\"";
    for (const unsigned char byte : folder) {
      absl::ascii_isalnum(byte) || byte == '/'
          ? html.push_back(static_cast<char>(byte))
          : absl::StrAppend(&html, "%", absl::Hex(byte, absl::kZeroPad2));
    }
    absl::StrAppend(&html, "/", page, "\">", EscapeHtml(folder), "</a></li>\n");
  }
  AddSection(heading, html + "</ul>\n");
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

std::string Document::AsCell(std::string_view html) {
  // MathJax would otherwise set a name with two dollar signs as a formula.
  return absl::StrCat(R"(<div class="xworld tex2jax_ignore mathjax_ignore">)", kCellStyle, html,
                      "</div>\n");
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
