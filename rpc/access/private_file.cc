#include "rpc/access/private_file.h"

#include <sys/stat.h>
#include <unistd.h>

#include <iostream>

#include "base/file.h"
#include "base/status.h"
#include "base/utf8.h"

namespace xworld {

void KeepPrivate(const std::string& file) {
  struct stat found = {};
  if (stat(file.c_str(), &found) != 0 || !S_ISREG(found.st_mode)) return;
  if (found.st_uid != geteuid() || (found.st_mode & S_IROTH) == 0) return;
  if (chmod(file.c_str(), found.st_mode & S_IRWXU) != 0) return;  // Its disk may be read-only.
  std::cerr << "every user could read " + file + "; now only you can\n";
}

absl::StatusOr<std::string> ReadSmallText(const std::string& file) {
  XW_ASSIGN_OR_RETURN(const std::string text, Within(file, ReadFile(file, 1)));
  return DecodeText(text);
}

}  // namespace xworld
