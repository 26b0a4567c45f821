// Where runs are read from: this machine's disk, or a client's.

#ifndef XWORLD_EVAL_RUN_FILE_SOURCE_H_
#define XWORLD_EVAL_RUN_FILE_SOURCE_H_

#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace xworld {

class FileSource {
 public:
  struct Entry {
    std::string name;
    bool is_folder;  // A link does not count as one.
  };

  virtual ~FileSource() = default;

  // The entries come in no order. It is NotFound if there is no such folder.
  virtual absl::StatusOr<std::vector<Entry>> List(const std::string& folder) = 0;

  // It is NotFound if there is no such file.
  virtual absl::StatusOr<std::string> Read(const std::string& path, size_t max_mebibytes) = 0;

  // Says which files will be read next, in this order, so that they can travel together.
  virtual void Expect(std::span<const std::string> /*paths*/) {}
};

FileSource& Disk();

// A folder that does not exist has none. They are sorted by name, and an error names the folder.
absl::StatusOr<std::vector<FileSource::Entry>> EntriesOf(FileSource& files,
                                                         const std::string& folder);

// `entries` must be sorted.
bool Has(std::span<const FileSource::Entry> entries, std::string_view name);

}  // namespace xworld

#endif  // XWORLD_EVAL_RUN_FILE_SOURCE_H_
