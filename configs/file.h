// Reading and writing files, and the envelope of XWorld's binary ones (docs/formats.md).

#ifndef XWORLD_CONFIGS_FILE_H_
#define XWORLD_CONFIGS_FILE_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace xworld {

// Refuses a file of more than `max_mebibytes`, without reading further.
absl::StatusOr<std::string> ReadFile(const std::string& path, size_t max_mebibytes);

// The file appears whole or not at all, and never in place of another.
absl::Status WriteNewFile(const std::string& path, std::string_view bytes);

struct FileFormat {
  std::string_view kind;  // At most 8 letters.
  uint32_t version;       // The newest that this release reads, and the one that it writes.
};

std::string Wrap(FileFormat format, std::string_view payload);

// The payload, if `file` is of this format and whole.
absl::StatusOr<std::string_view> Unwrap(FileFormat format, std::string_view file);

}  // namespace xworld

#endif  // XWORLD_CONFIGS_FILE_H_
