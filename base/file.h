// Reading and writing files.

#ifndef XWORLD_BASE_FILE_H_
#define XWORLD_BASE_FILE_H_

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"

namespace xworld {

// Refuses a file of more than `max_mebibytes`, without reading further.
absl::StatusOr<std::string> ReadFile(const std::string& path, size_t max_mebibytes);

struct WriteOptions {
  bool replace = false;  // Otherwise an existing file is an error.
  bool sync = true;      // Waits for the disk, which many small files cannot afford.
};

// The file appears whole or not at all.
absl::Status WriteFile(const std::string& path, std::string_view bytes, WriteOptions options = {});

// This file is hidden beside its `path` until it is whole. It is locked, so that the next writer in
// the folder can tell whether its own writer has died. It is removed unless it is committed.
class PartialFile {
 public:
  explicit PartialFile(std::string path) : path_(std::move(path)) {}
  PartialFile(const PartialFile&) = delete;
  PartialFile& operator=(const PartialFile&) = delete;
  ~PartialFile();

  absl::Status Open();
  const std::string& name() const { return name_; }  // For another program to write to.
  absl::Status Write(std::string_view bytes);
  absl::Status Commit(WriteOptions options);

 private:
  absl::Status Failure() const;

  const std::string path_;
  std::string name_;
  int descriptor_ = -1;
};

// Removes the partial files whose writers have died. A write with `sync` does so for its folder.
void SweepPartialFiles(const std::filesystem::path& folder);

// Keeps other processes' locks off a folder, where its file system can.
using FolderLock = std::shared_ptr<void>;
// Fails with AlreadyExists if another process has the lock.
absl::StatusOr<FolderLock> LockFolder(const std::string& path);

// Makes a folder and those above it, unless they exist.
absl::Status MakeFolders(const std::string& path);

}  // namespace xworld

#endif  // XWORLD_BASE_FILE_H_
