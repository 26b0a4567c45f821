// The proxy and the authorities that the user's environment chooses, under curl's names for them.

#ifndef XWORLD_WEB_CLIENT_SETTINGS_H_
#define XWORLD_WEB_CLIENT_SETTINGS_H_

#include <string>

#include "absl/status/statusor.h"

namespace xworld::web {

struct Proxy {
  std::string host;  // It is empty for a direct connection.
  int port = 0;
  std::string login;  // It is empty, or USER:PASSWORD with a URL's escapes.
};

// This machine is always reached directly. No error repeats a password.
absl::StatusOr<Proxy> FindProxy(bool https, const std::string& host, int port);

struct Authorities {
  std::string file;
  std::string folders;  // Colons separate them.
};

// A `file` that is given takes the place of all settings.
absl::StatusOr<Authorities> FindAuthorities(const std::string& file);

}  // namespace xworld::web

#endif  // XWORLD_WEB_CLIENT_SETTINGS_H_
