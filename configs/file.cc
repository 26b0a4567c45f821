#include "configs/file.h"

#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <random>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "configs/status.h"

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

}  // namespace

absl::StatusOr<std::string> ReadFile(const std::string& path, size_t max_mebibytes) {
  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  for (std::array<char, 1 << 16> block; file;) {
    file.read(block.data(), block.size());
    bytes.append(block.data(), file.gcount());
    if (bytes.size() > max_mebibytes << 20) {
      return Invalid("the file is over the ", max_mebibytes, " MiB limit");
    }
  }
  if (!file.is_open() || file.bad()) return absl::ErrnoToStatus(errno, "cannot read it");
  return bytes;
}

std::string PartialPath(const std::string& path) {
  static std::atomic<uint64_t> next = uint64_t{std::random_device()()} << 32;
  return std::filesystem::path(path).replace_filename(absl::StrFormat(".%x.partial", next++));
}

absl::Status MakeFolders(const std::string& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  return error ? absl::ErrnoToStatus(error.value(), "cannot make " + path) : absl::OkStatus();
}

absl::Status WriteFile(const std::string& path, std::string_view bytes, WriteOptions options) {
  const std::string partial = PartialPath(path);
  std::FILE* file = std::fopen(partial.c_str(), "wbxe");
  bool written = file != nullptr &&
                 std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size() &&
                 std::fflush(file) == 0 && (!options.sync || fsync(fileno(file)) == 0);
  if (written && !options.replace && access(path.c_str(), F_OK) == 0) {
    written = false;
    errno = EEXIST;
  }
  written = written && std::rename(partial.c_str(), path.c_str()) == 0;
  const int error = errno;
  if (file != nullptr) std::fclose(file);
  if (written) return absl::OkStatus();
  std::remove(partial.c_str());
  return absl::ErrnoToStatus(error, "cannot write " + path);
}

uint32_t Checksum(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

std::string Wrap(FileFormat format, std::string_view payload) {
  std::string file = absl::StrFormat("%s%-8s", kMagic, format.kind);
  AppendNumber(format.version, 4, file);
  AppendNumber(payload.size(), 8, file);
  AppendNumber(Checksum(payload), 4, file);
  return file.append(payload);
}

absl::StatusOr<std::string_view> Unwrap(FileFormat format, std::string_view file) {
  if (file.empty()) return Invalid("the file is empty");
  if (!kMagic.starts_with(file.substr(0, kMagic.size()))) {
    return Invalid("not an XWorld ", format.kind, " file");
  }
  if (file.size() < kHeaderBytes) return Invalid("the file is truncated, within its header");
  const std::string_view kind =
      absl::StripTrailingAsciiWhitespace(file.substr(kMagic.size(), kKindBytes));
  if (kind != format.kind) {
    return Invalid("this is an XWorld '", absl::CEscape(kind), "' file, not a ", format.kind,
                   " file");
  }
  file.remove_prefix(kMagic.size() + kKindBytes);
  const uint64_t version = TakeNumber(4, file);
  const uint64_t size = TakeNumber(8, file);
  const uint64_t checksum = TakeNumber(4, file);
  if (version > format.version) {
    return Invalid("the file has ", format.kind, " format ", version,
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
