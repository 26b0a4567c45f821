#include "rpc/transport/shortcut.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdint>
#include <list>
#include <system_error>
#include <utility>

#include "base/socket.h"
#include "base/status.h"
#include "rpc/transport/detach.h"

namespace xworld {
namespace {

// Answers one request. Returns false if the line has ended.
bool Exchange(int socket, Service::Caller& caller) try {
  uint32_t size = 0;
  if (!ReceiveAll(socket, {reinterpret_cast<char*>(&size), sizeof(size)})) return false;
  if (size > uint32_t{kLargestRequestMebibytes} << 20) return false;
  std::string bytes(size, '\0');
  if (!ReceiveAll(socket, bytes)) return false;
  const Reply reply = OrRefusal(caller.Call(bytes));
  const std::optional<Detached> detached = Detach(reply->response);
  bytes = WithLength(detached ? detached->head : reply->response);
  const auto send = [socket](std::string_view part) { return SendAll(socket, part); };
  return send(bytes) && (!detached || std::ranges::all_of(detached->tensors, send));
} catch (const std::bad_alloc&) {
  return false;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Shortcut>> Shortcut::Open(const std::string& path,
                                                         Service& service) {
  sockaddr_un address = {.sun_family = AF_UNIX};
  if (path.size() >= sizeof(address.sun_path)) return Invalid(path, " is too long for a socket");
  path.copy(address.sun_path, path.size());
  const int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (listener >= 0 &&
      bind(listener, reinterpret_cast<sockaddr*>(&address), sizeof(address)) == 0 &&
      listen(listener, SOMAXCONN) == 0) {
    return std::unique_ptr<Shortcut>(new Shortcut(path, listener, service));
  }
  absl::Status failure = absl::ErrnoToStatus(errno, "cannot listen on " + path);
  if (listener >= 0) close(listener);
  return failure;
}

Shortcut::Shortcut(std::string path, int listener, Service& service)
    : path_(std::move(path)),
      listener_(listener),
      service_(service),
      acceptor_([this](const std::stop_token& stop) { Accept(stop); }) {}

Shortcut::~Shortcut() {
  acceptor_.request_stop();
  // Some kernels do not wake a waiter for this, so it only saves time.
  shutdown(listener_, SHUT_RDWR);
  acceptor_.join();
  close(listener_);
  unlink(path_.c_str());
}

void Shortcut::Accept(const std::stop_token& stop) {
  std::list<Line> lines;
  const auto end = [](Line& line) {
    shutdown(line.socket, SHUT_RDWR);
    line.thread.join();
    close(line.socket);
    return true;
  };
  while (!stop.stop_requested()) {
    if (pollfd wait = {.fd = listener_, .events = POLLIN}; poll(&wait, 1, /*timeout=*/200) <= 0) {
      continue;
    }
    const int socket = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC);
    lines.remove_if([&](Line& line) { return line.over && end(line); });
    if (socket < 0) {  // The process is short of descriptors or memory.
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
      continue;
    }
    Line& line = lines.emplace_back(socket);
    try {
      line.thread = std::jthread([this, &line] { Serve(line); });
    } catch (const std::system_error&) {
      close(socket);
      lines.pop_back();
    }
  }
  lines.remove_if(end);
}

void Shortcut::Serve(Line& line) {
  Service::Caller caller(service_, "the owner", [&line] {
    pollfd state = {.fd = line.socket, .events = POLLRDHUP};
    return poll(&state, 1, /*timeout=*/0) > 0;
  });
  while (Exchange(line.socket, caller)) {
  }
  shutdown(line.socket, SHUT_RDWR);
  line.over = true;
}

}  // namespace xworld
