// Addresses to listen on and connect to: HOST:PORT, [IPV6]:PORT or unix:PATH.

#ifndef XWORLD_RPC_ADDRESS_H_
#define XWORLD_RPC_ADDRESS_H_

#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace xworld {

// Whether the address is plainly this machine's, without asking a name server.
bool IsLocal(std::string_view address);

// Says why a server could not have `address` to itself. gRPC gives no cause, takes over a socket
// file that is in use, and is content with one of a name's addresses when another is taken.
absl::Status CheckCanListen(const std::string& address);

}  // namespace xworld

#endif  // XWORLD_RPC_ADDRESS_H_
