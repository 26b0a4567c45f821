#include "eval/run/file_source.h"

#include <algorithm>
#include <filesystem>

#include "base/file.h"
#include "base/status.h"

namespace xworld {
namespace {

class DiskFiles final : public FileSource {
 public:
  absl::StatusOr<std::vector<Entry>> List(const std::string& folder) override {
    std::vector<Entry> entries;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
      std::error_code ignored;
      entries.push_back(
          {entry->path().filename(), !entry->is_symlink(ignored) && entry->is_directory(ignored)});
    }
    if (!error) return entries;
    return absl::ErrnoToStatus(error.value() == ENOTDIR ? ENOENT : error.value(), "cannot list it");
  }

  absl::StatusOr<std::string> Read(const std::string& path, size_t max_mebibytes) override {
    return ReadFile(path, max_mebibytes);
  }
};

}  // namespace

FileSource& Disk() {
  static FileSource& disk = *new DiskFiles;
  return disk;
}

absl::StatusOr<std::vector<FileSource::Entry>> EntriesOf(FileSource& files,
                                                         const std::string& folder) {
  absl::StatusOr<std::vector<FileSource::Entry>> entries = files.List(folder);
  if (absl::IsNotFound(entries.status())) return std::vector<FileSource::Entry>();
  XW_RETURN_IF_ERROR(Within(folder, entries.status()));
  std::ranges::sort(*entries, {}, &FileSource::Entry::name);
  return entries;
}

bool Has(std::span<const FileSource::Entry> entries, std::string_view name) {
  return std::ranges::binary_search(entries, name, std::less(), &FileSource::Entry::name);
}

}  // namespace xworld
