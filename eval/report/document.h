// Builds what any report gives: text for a terminal, HTML for a notebook's cell, one page that
// needs no other file and runs no script, and the files beside that page.

#ifndef XWORLD_EVAL_REPORT_DOCUMENT_H_
#define XWORLD_EVAL_REPORT_DOCUMENT_H_

#include <string>
#include <vector>

#include "base/table.h"

namespace xworld {

class Document {
 public:
  struct File {
    std::string name;
    std::string data;
  };

  // These go into the text, the cell and the page.
  void AddHeadline(std::string_view text);
  void AddTables(const std::vector<Table>& tables);
  void AddNote(std::string_view text);

  // These go into the cell and the page. A plot is SVG, and one with a name is also a file.
  void AddPlots(const std::vector<File>& plots, std::string_view caption = "");

  // These go into the page alone.
  void AddSection(std::string_view heading, std::string_view html);
  // Adds a section that links to this page in each of the folders.
  void AddLinks(std::string_view heading, const std::vector<std::string>& folders,
                std::string_view page);
  static std::string AsHtml(const Table& table);

  void AddFile(std::string_view name, std::string data);

  // Makes a file of the page as it stands.
  void AddPage(std::string_view name, std::string_view title);

  // It does not end with a line break.
  std::string text() const;

  // A cell is a part of someone else's page, so its style reaches nothing outside it.
  std::string cell() const { return AsCell(cell_); }
  static std::string AsCell(std::string_view html);

  // They are in the order in which to write them: a folder that has the last one is complete.
  const std::vector<File>& files() const { return files_; }

 private:
  void AddHtml(std::string_view html);

  std::string text_;
  std::string cell_;
  std::string html_;
  std::vector<File> files_;
};

}  // namespace xworld

#endif  // XWORLD_EVAL_REPORT_DOCUMENT_H_
