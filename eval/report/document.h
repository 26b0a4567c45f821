// Builds what any report gives: text for a terminal, one HTML page that needs no other file and
// runs no script, and the files beside that page.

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

  // These go into both the text and the page.
  void AddHeadline(std::string_view text);
  void AddTables(const std::vector<Table>& tables);
  void AddNote(std::string_view text);

  // These go into the page alone. A plot is SVG, and one with a name is also a file.
  void AddPlots(const std::vector<File>& plots);
  void AddSection(std::string_view heading, std::string_view html);
  static std::string AsHtml(const Table& table);

  void AddFile(std::string_view name, std::string data);

  // Makes a file of the page as it stands.
  void AddPage(std::string_view name, std::string_view title);

  // It does not end with a line break.
  std::string text() const;

  // They are in the order in which to write them: a folder that has the last one is complete.
  const std::vector<File>& files() const { return files_; }

 private:
  std::string text_;
  std::string html_;
  std::vector<File> files_;
};

}  // namespace xworld

#endif  // XWORLD_EVAL_REPORT_DOCUMENT_H_
