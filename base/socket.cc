#include "base/socket.h"

#include <sys/socket.h>

#include <cerrno>

#include "base/cancel_scope.h"

namespace xworld {
namespace {

bool Transfer(size_t size, const auto& transfer_from) {
  for (size_t done = 0; done < size;) {
    const ssize_t count = transfer_from(done);
    if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR)) return false;
    if (count > 0) done += count;
    if (done < size) CancelScope::Check();
  }
  return true;
}

}  // namespace

bool SendAll(int socket, std::string_view bytes) {
  return Transfer(bytes.size(), [&](size_t done) {
    return send(socket, bytes.data() + done, bytes.size() - done, MSG_NOSIGNAL);
  });
}

bool ReceiveAll(int socket, std::span<char> bytes) {
  return Transfer(bytes.size(), [&](size_t done) {
    return recv(socket, bytes.data() + done, bytes.size() - done, MSG_WAITALL);
  });
}

}  // namespace xworld
