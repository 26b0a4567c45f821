// The header of XWorld's binary files (docs/formats.md).

#ifndef XWORLD_BASE_ENVELOPE_H_
#define XWORLD_BASE_ENVELOPE_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace xworld {

struct FileFormat {
  std::string_view name;
  std::string_view kind;  // The file holds this word, which has at most 8 letters.
  uint32_t version;       // The newest that this release reads, and the one that it writes.
};

uint32_t Checksum(std::string_view bytes);

std::string Wrap(FileFormat format, std::string_view payload);

// Whether `file` begins as one of this format does.
bool IsOfKind(FileFormat format, std::string_view file);

// Gives the payload, if `file` is of this format and whole.
absl::StatusOr<std::string_view> Unwrap(FileFormat format, std::string_view file);

}  // namespace xworld

#endif  // XWORLD_BASE_ENVELOPE_H_
