// Reading and writing files.

#ifndef XWORLD_BASE_FILE_H_
#define XWORLD_BASE_FILE_H_

#include <cstddef>
#include <string>
#include <string_view>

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

// Where to write a file until it is whole: beside `path`, hidden, and this call's own.
std::string PartialPath(const std::string& path);

// Makes a folder and those above it, unless they exist.
absl::Status MakeFolders(const std::string& path);

}  // namespace xworld

#endif  // XWORLD_BASE_FILE_H_
