// A folder, below which alone files are read. No link is followed: whatever one may rightly lead to
// is found in its own place.

#ifndef XWORLD_WEB_VIEW_CONFINED_PATH_H_
#define XWORLD_WEB_VIEW_CONFINED_PATH_H_

#include <sys/stat.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace xworld::web {

// A file or a folder that is open, so that nothing can be put in its place.
class ConfinedPath {
 public:
  // Opens the user's own path, which may be a link.
  static absl::StatusOr<ConfinedPath> Root(const std::string& path);

  // It is NotFound for a path that is absolute or has "..", and for anything but a file or a
  // folder.
  absl::StatusOr<ConfinedPath> Below(std::string_view path) const;

  const struct stat& status() const { return status_; }
  bool IsFolder() const { return S_ISDIR(status_.st_mode); }

  struct Item {
    std::string name;
    bool is_link;
    bool is_folder;
  };

  // Lists a folder's items, sorted. One that cannot be read has none.
  std::vector<Item> List() const;

  // Gets the status of one of a folder's items.
  bool Stat(const std::string& name, struct stat& status) const;

  absl::StatusOr<std::string> Read(std::string_view path, size_t max_mebibytes) const;

 private:
  explicit ConfinedPath(int descriptor);

  std::string Name() const;

  int descriptor_;
  std::shared_ptr<void> closer_;
  struct stat status_ = {};
};

}  // namespace xworld::web

#endif  // XWORLD_WEB_VIEW_CONFINED_PATH_H_
