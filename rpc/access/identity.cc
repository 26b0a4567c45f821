#include "rpc/access/identity.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "base/file.h"
#include "base/status.h"
#include "rpc/access/private_file.h"
#include "rpc/access/token.h"

namespace xworld {
namespace {

bool Exists(const std::string& file) { return access(file.c_str(), F_OK) == 0; }

// The first server to write a file decides what it holds, and all of them then read that.
absl::Status WriteUnlessThere(const std::string& file, std::string_view text) {
  absl::Status written = Exists(file) ? absl::OkStatus() : WriteFile(file, text);
  struct stat found = {};
  if (stat(file.c_str(), &found) != 0) return written;
  if (found.st_uid == geteuid() || found.st_uid == 0) return absl::OkStatus();
  return Invalid(file, " belongs to another user");
}

}  // namespace

absl::StatusOr<std::string> DefaultIdentityFolder() {
  const std::string_view state = absl::NullSafeStringView(std::getenv("XDG_STATE_HOME"));
  if (state.starts_with('/')) return absl::StrCat(state, "/xworld/identity");
  const std::string_view home = absl::NullSafeStringView(std::getenv("HOME"));
  if (!home.empty()) return absl::StrCat(home, "/.local/state/xworld/identity");
  return Invalid("HOME is not set, so give --identity a folder for the server's key and token");
}

// Each file follows from the one before it, so a server that was killed leaves a good beginning.
absl::StatusOr<Identity> OpenIdentity(const std::string& folder) {
  const std::filesystem::path path = folder;
  const std::string key_file = path / "server.key";
  const std::string certificate_file = path / "server.crt";
  Identity identity = {.token_file = path / "token"};
  if ((Exists(identity.token_file) && !Exists(certificate_file)) ||
      (Exists(certificate_file) && !Exists(key_file))) {
    return Invalid(folder, " has only part of an identity; restore its server.key and server.crt, ",
                   "or use an empty folder");
  }
  const PrivateUmask private_files;
  XW_RETURN_IF_ERROR(MakeFolders(folder));

  XW_RETURN_IF_ERROR(WriteUnlessThere(key_file, NewKey()));
  XW_ASSIGN_OR_RETURN(const std::string key, ReadPem(key_file, "PRIVATE KEY"));
  XW_ASSIGN_OR_RETURN(const std::string certificate, Within(key_file, NewCertificate(key)));
  XW_RETURN_IF_ERROR(WriteUnlessThere(certificate_file, certificate));
  XW_ASSIGN_OR_RETURN(identity.tls, ReadKeyPair(certificate_file, key_file));

  const std::string pin = PinOfCertificate(identity.tls.certificate);
  XW_RETURN_IF_ERROR(WriteUnlessThere(identity.token_file, NewPinnedToken(pin) + "\n"));
  XW_ASSIGN_OR_RETURN(identity.token, FindToken(identity.token_file, kServerTokenVariable));
  if (PinOf(identity.token) == pin) return identity;
  return Invalid(identity.token_file, " is not for ", certificate_file,
                 "; remove it to get a new token");
}

}  // namespace xworld
