#include "base/envelope.h"

#include <zlib.h>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "base/status.h"

namespace xworld {
namespace {

// A transfer in text mode mangles the line ending, and so the magic.
constexpr std::string_view kMagic = "XWORLD\r\n";
constexpr size_t kKindBytes = 8;
constexpr size_t kHeaderBytes = 32;

void AppendNumber(uint64_t value, int bytes, std::string& out) {
  for (int i = 0; i < bytes; ++i) out += static_cast<char>(value >> (8 * i));
}

uint64_t TakeNumber(int bytes, std::string_view& in) {
  uint64_t value = 0;
  for (int i = 0; i < bytes; ++i) value |= uint64_t{static_cast<uint8_t>(in[i])} << (8 * i);
  in.remove_prefix(bytes);
  return value;
}

std::string MagicAndKind(FileFormat format) {
  return absl::StrFormat("%s%-8s", kMagic, format.kind);
}

}  // namespace

uint32_t Checksum(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

std::string Wrap(FileFormat format, std::string_view payload) {
  std::string file = MagicAndKind(format);
  AppendNumber(format.version, 4, file);
  AppendNumber(payload.size(), 8, file);
  AppendNumber(Checksum(payload), 4, file);
  return file.append(payload);
}

bool IsOfKind(FileFormat format, std::string_view file) {
  return file.starts_with(MagicAndKind(format));
}

absl::StatusOr<std::string_view> Unwrap(FileFormat format, std::string_view file) {
  if (file.empty()) return Invalid("the file is empty");
  if (!kMagic.starts_with(file.substr(0, kMagic.size()))) {
    return Invalid("not an XWorld ", format.name, " file");
  }
  if (file.size() < kHeaderBytes) return Invalid("the file is truncated, within its header");
  const std::string_view kind =
      absl::StripTrailingAsciiWhitespace(file.substr(kMagic.size(), kKindBytes));
  if (kind != format.kind) {
    return Invalid("this is an XWorld '", absl::CEscape(kind), "' file, not a ", format.name,
                   " file");
  }
  file.remove_prefix(kMagic.size() + kKindBytes);
  const uint64_t version = TakeNumber(4, file);
  const uint64_t size = TakeNumber(8, file);
  const uint64_t checksum = TakeNumber(4, file);
  if (version > format.version) {
    return Invalid("the file has ", format.name, " format ", version,
                   ", newer than this release's ", format.version, "; upgrade XWorld");
  }
  if (file.size() < size) {
    return Invalid("the file is truncated: it has ", file.size(), " of ", size, " bytes of data");
  }
  if (file.size() > size || Checksum(file) != checksum) {
    return Invalid("the file is corrupt: its checksum does not match");
  }
  return file;
}

}  // namespace xworld
