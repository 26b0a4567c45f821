// Whole runs of bytes over a connected socket. Both return false if the other side has gone, and
// heed the caller's CancelScope whenever a timeout of the socket passes.

#ifndef XWORLD_BASE_SOCKET_H_
#define XWORLD_BASE_SOCKET_H_

#include <span>
#include <string_view>

namespace xworld {

bool SendAll(int socket, std::string_view bytes);
bool ReceiveAll(int socket, std::span<char> bytes);

}  // namespace xworld

#endif  // XWORLD_BASE_SOCKET_H_
