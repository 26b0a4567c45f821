#include "base/file.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <random>
#include <string>

#include "absl/strings/str_format.h"
#include "base/status.h"

namespace xworld {
namespace {

bool Rename(const std::string& from, const std::string& to, bool replace) {
  if (!replace) {
    if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return true;
    // Some file systems cannot do that.
    if (access(to.c_str(), F_OK) == 0) {
      errno = EEXIST;
      return false;
    }
  }
  return std::rename(from.c_str(), to.c_str()) == 0;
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
  written = written && Rename(partial, path, options.replace);
  const int error = errno;
  if (file != nullptr) std::fclose(file);
  if (written) return absl::OkStatus();
  std::remove(partial.c_str());
  return absl::ErrnoToStatus(error, "cannot write " + path);
}

}  // namespace xworld
