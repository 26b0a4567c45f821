// A server's identity: a folder with a key, its certificate, and a token that pins that.

#ifndef XWORLD_RPC_ACCESS_IDENTITY_H_
#define XWORLD_RPC_ACCESS_IDENTITY_H_

#include <string>

#include "absl/status/statusor.h"
#include "rpc/access/certificate.h"

namespace xworld {

struct Identity {
  KeyPair tls;
  std::string token;
  std::string token_file;
};

absl::StatusOr<std::string> DefaultIdentityFolder();

// Makes what the folder lacks. Several servers may do so at once.
absl::StatusOr<Identity> OpenIdentity(const std::string& folder);

}  // namespace xworld

#endif  // XWORLD_RPC_ACCESS_IDENTITY_H_
