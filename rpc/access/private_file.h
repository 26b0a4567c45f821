// Files that hold a secret.

#ifndef XWORLD_RPC_ACCESS_PRIVATE_FILE_H_
#define XWORLD_RPC_ACCESS_PRIVATE_FILE_H_

#include <sys/stat.h>

#include <string>

#include "absl/status/statusor.h"

namespace xworld {

// While this lasts, the files and folders that any thread makes are their owner's alone.
class PrivateUmask {
 public:
  PrivateUmask() = default;
  PrivateUmask(const PrivateUmask&) = delete;
  PrivateUmask& operator=(const PrivateUmask&) = delete;
  ~PrivateUmask() { umask(before_); }

 private:
  const mode_t before_ = umask(S_IRWXG | S_IRWXO);
};

// Leaves a file of this user's to them alone if everyone may read it, as is so of most new files
// and copies. A file that was given only to a group stays as it is.
void KeepPrivate(const std::string& file);

// Reads a token's or a PEM file as UTF-8. An error names the file.
absl::StatusOr<std::string> ReadSmallText(const std::string& file);

}  // namespace xworld

#endif  // XWORLD_RPC_ACCESS_PRIVATE_FILE_H_
