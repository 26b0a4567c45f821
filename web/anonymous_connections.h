// The connections that have shown no token or secret. The oldest gives way to a new one, so those
// that stall can neither use up a server's threads nor keep anyone out.

#ifndef XWORLD_WEB_ANONYMOUS_CONNECTIONS_H_
#define XWORLD_WEB_ANONYMOUS_CONNECTIONS_H_

#include <sys/socket.h>

#include <list>
#include <mutex>
#include <thread>

namespace xworld::web {

// Each connection has a thread, on which it calls these.
class AnonymousConnections {
 public:
  static constexpr size_t kMost = 64;

  void Add(int socket) {
    const std::scoped_lock lock(mutex_);
    connections_.push_back({std::this_thread::get_id(), socket});
    if (connections_.size() <= kMost) return;
    shutdown(connections_.front().socket, SHUT_RDWR);
    connections_.pop_front();
  }

  // This must come before the socket is closed, and may be repeated.
  void Remove() {
    const std::scoped_lock lock(mutex_);
    connections_.remove_if(
        [](const Connection& each) { return each.thread == std::this_thread::get_id(); });
  }

 private:
  struct Connection {
    std::thread::id thread;
    int socket;
  };

  std::mutex mutex_;
  std::list<Connection> connections_;
};

}  // namespace xworld::web

#endif  // XWORLD_WEB_ANONYMOUS_CONNECTIONS_H_
