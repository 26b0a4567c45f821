#include "web/view/confined_path.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "base/file.h"
#include "base/status.h"

namespace xworld::web {

ConfinedPath::ConfinedPath(int descriptor)
    : descriptor_(descriptor), closer_(nullptr, [descriptor](void*) { close(descriptor); }) {
  fstat(descriptor, &status_);
}

std::string ConfinedPath::Name() const { return absl::StrCat("/proc/self/fd/", descriptor_); }

absl::StatusOr<ConfinedPath> ConfinedPath::Root(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return absl::ErrnoToStatus(errno, "cannot open the folder " + path);
  return ConfinedPath(descriptor);
}

absl::StatusOr<ConfinedPath> ConfinedPath::Below(std::string_view path) const {
  const auto missing = [] { return absl::NotFoundError("there is no such file below the folder"); };
  ConfinedPath place = *this;
  for (const std::string_view name : absl::StrSplit(path, '/')) {
    if (name == ".." || absl::StrContains(name, '\0')) return missing();
    // With O_PATH nothing is read yet, and a link opens as itself.
    const int descriptor =
        openat(place.descriptor_, std::string(name).c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC);
    if (descriptor < 0) return missing();
    place = ConfinedPath(descriptor);
    if (!place.IsFolder() && !S_ISREG(place.status_.st_mode)) return missing();
  }
  return place;
}

std::vector<ConfinedPath::Item> ConfinedPath::List() const {
  std::vector<Item> items;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(Name(), error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code ignored;
    const bool is_link = entry->is_symlink(ignored);
    items.push_back({entry->path().filename(), is_link, !is_link && entry->is_directory(ignored)});
  }
  std::ranges::sort(items, {}, &Item::name);
  return items;
}

bool ConfinedPath::Stat(const std::string& name, struct stat& status) const {
  return fstatat(descriptor_, name.c_str(), &status, AT_SYMLINK_NOFOLLOW) == 0;
}

absl::StatusOr<std::string> ConfinedPath::Read(std::string_view path, size_t max_mebibytes) const {
  XW_ASSIGN_OR_RETURN(const ConfinedPath file, Below(path));
  if (file.IsFolder()) return Invalid("it is a folder");
  return ReadFile(file.Name(), max_mebibytes);
}

}  // namespace xworld::web
