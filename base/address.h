// Addresses to listen on and connect to: HOST:PORT, [IPV6]:PORT or unix:PATH.

#ifndef XWORLD_BASE_ADDRESS_H_
#define XWORLD_BASE_ADDRESS_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace xworld {

inline constexpr std::string_view kTlsPrefix = "tls://";
inline constexpr std::string_view kPlaintextPrefix = "plaintext://";

enum class Reach : uint8_t { kThisMachine, kNetwork };

std::string_view WithoutScheme(std::string_view address);

// Whether the address is plainly this machine's, without asking a name server. It needs no port.
bool IsLocal(std::string_view address);

// Whether the machine at `address` says that nothing listens there, on each of its addresses that
// this one has a way to.
bool NothingListens(const std::string& address);

// Says who could connect to `address`, or why a server could not have it to itself. gRPC gives no
// cause, takes over a socket file that is in use, and is content with one of a name's addresses
// when another is taken.
absl::StatusOr<Reach> CheckCanListen(const std::string& address);

}  // namespace xworld

#endif  // XWORLD_BASE_ADDRESS_H_
