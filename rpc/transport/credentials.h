// Tokens and certificates, as users keep them. No error or log repeats a secret.

#ifndef XWORLD_RPC_TRANSPORT_CREDENTIALS_H_
#define XWORLD_RPC_TRANSPORT_CREDENTIALS_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace xworld {

// The token in `file`, or else in the variable XWORLD_TOKEN; empty if there is neither. Blanks
// around it do not count.
absl::StatusOr<std::string> FindToken(const std::string& file);

// Refuses a file without a PEM block of this kind, such as "CERTIFICATE".
absl::StatusOr<std::string> ReadPem(const std::string& file, std::string_view kind);

// What kind of key the certificate has, if that is one that Python's gRPC cannot verify.
std::string UnusualKey(std::string_view certificate);

}  // namespace xworld

#endif  // XWORLD_RPC_TRANSPORT_CREDENTIALS_H_
