#include "base/file.h"

#include <fcntl.h>
#include <sys/file.h>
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

constexpr std::string_view kPartial = ".partial";

bool Rename(const std::string& from, const std::string& to, bool replace) {
  if (!replace) {
    if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return true;
    // Some file systems cannot do that, and some have no links either.
    if (link(from.c_str(), to.c_str()) == 0) return unlink(from.c_str()) == 0;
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

PartialFile::~PartialFile() {
  if (descriptor_ < 0) return;
  if (!name_.empty()) unlink(name_.c_str());
  close(descriptor_);
}

absl::Status PartialFile::Failure() const {
  return absl::ErrnoToStatus(errno, "cannot write " + path_);
}

absl::Status PartialFile::Open() {
  static std::atomic<uint64_t> next = uint64_t{std::random_device()()} << 32;
  while (true) {
    name_ =
        std::filesystem::path(path_).replace_filename(absl::StrFormat(".%x%s", next++, kPartial));
    descriptor_ = open(name_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor_ < 0) return Failure();
    flock(descriptor_, LOCK_EX);
    if (access(name_.c_str(), F_OK) == 0) return absl::OkStatus();
    close(descriptor_);  // A sweep came before the lock.
  }
}

absl::Status PartialFile::Write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor_, bytes.data(), bytes.size());
    if (written < 0) return Failure();
    bytes.remove_prefix(written);
  }
  return absl::OkStatus();
}

absl::Status PartialFile::Commit(WriteOptions options) {
  if (options.sync) SweepPartialFiles(std::filesystem::absolute(path_).parent_path());
  if (options.sync && fsync(descriptor_) != 0) return Failure();
  if (!Rename(name_, path_, options.replace)) return Failure();
  name_.clear();
  return absl::OkStatus();
}

void SweepPartialFiles(const std::filesystem::path& folder) {
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (!name.starts_with('.') ||
        name.substr(std::min(name.find_first_not_of("0123456789abcdef", 1), name.size())) !=
            kPartial) {
      continue;
    }
    const int file = open(entry->path().c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0) continue;
    if (flock(file, LOCK_EX | LOCK_NB) == 0) unlink(entry->path().c_str());
    close(file);
  }
}

absl::StatusOr<FolderLock> LockFolder(const std::string& path) {
  const int folder = open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return absl::ErrnoToStatus(errno, "cannot open " + path);
  FolderLock lock(nullptr, [folder](void*) { close(folder); });
  if (flock(folder, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return lock;
  return absl::AlreadyExistsError("another run is writing to " + path);
}

absl::Status MakeFolders(const std::string& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  return error ? absl::ErrnoToStatus(error.value(), "cannot make " + path) : absl::OkStatus();
}

absl::Status WriteFile(const std::string& path, std::string_view bytes, WriteOptions options) {
  PartialFile file(path);
  XW_RETURN_IF_ERROR(file.Open());
  XW_RETURN_IF_ERROR(file.Write(bytes));
  return file.Commit(options);
}

}  // namespace xworld
