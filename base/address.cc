#include "base/address.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <memory>
#include <string>
#include <system_error>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "base/status.h"

namespace xworld {
namespace {

absl::Status SystemError(int error) {
  return absl::UnavailableError(std::generic_category().message(error));
}

// Returns errno, or 0.
int TryOnNewSocket(int (*call)(int, const sockaddr*, socklen_t), const sockaddr* address,
                   socklen_t size) {
  const int descriptor = socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (descriptor < 0) return errno;
  const int on = 1;
  setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
  const timeval patience = {.tv_sec = 1};
  setsockopt(descriptor, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));
  const int error = call(descriptor, address, size) == 0 ? 0 : errno;
  close(descriptor);
  return error;
}

bool IsLoopback(in_addr address) { return ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET; }

bool IsLoopback(const sockaddr& address) {
  if (address.sa_family == AF_INET6) {
    return IN6_IS_ADDR_LOOPBACK(&reinterpret_cast<const sockaddr_in6&>(address).sin6_addr);
  }
  return IsLoopback(reinterpret_cast<const sockaddr_in&>(address).sin_addr);
}

absl::Status CheckSocketFile(std::string_view path) {
  sockaddr_un address = {.sun_family = AF_UNIX};
  XW_RETURN_IF_ERROR(CheckRange("the path's length", path.size(), 1, sizeof(address.sun_path) - 1));
  path.copy(address.sun_path, path.size());
  const auto* generic = reinterpret_cast<const sockaddr*>(&address);
  if (std::error_code ignored; std::filesystem::is_socket(path, ignored)) {
    const bool live = TryOnNewSocket(connect, generic, sizeof(address)) == 0;
    return live ? SystemError(EADDRINUSE) : absl::OkStatus();
  }
  if (const int error = TryOnNewSocket(bind, generic, sizeof(address))) return SystemError(error);
  unlink(address.sun_path);
  return absl::OkStatus();
}

using Addresses = std::unique_ptr<addrinfo, decltype(&freeaddrinfo)>;

absl::StatusOr<Addresses> LookUp(const std::string& address) {
  const size_t colon = address.rfind(':');
  int port = 0;
  if (colon == std::string::npos || colon == 0 ||
      !absl::SimpleAtoi(address.substr(colon + 1), &port) || port < 0 || port > 65535) {
    return Invalid("the address must be HOST:PORT, with a port from 0 to 65535, or unix:PATH");
  }
  const std::string host(absl::StripSuffix(absl::StripPrefix(address.substr(0, colon), "["), "]"));
  const addrinfo hints = {.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &found)) {
    return absl::UnavailableError(gai_strerror(error));
  }
  return Addresses(found, freeaddrinfo);
}

}  // namespace

bool NothingListens(const std::string& address) {
  if (std::string_view path = address; absl::ConsumePrefix(&path, "unix:")) {
    sockaddr_un file = {.sun_family = AF_UNIX};
    path.copy(file.sun_path, sizeof(file.sun_path) - 1);
    const int error = TryOnNewSocket(connect, reinterpret_cast<sockaddr*>(&file), sizeof(file));
    return error == ECONNREFUSED || error == ENOENT;
  }
  const absl::StatusOr<Addresses> found = LookUp(address);
  bool refused = false;
  for (const addrinfo* each = found.ok() ? found->get() : nullptr; each != nullptr;
       each = each->ai_next) {
    const int error = TryOnNewSocket(connect, each->ai_addr, each->ai_addrlen);
    if (error == ENETUNREACH || error == EADDRNOTAVAIL || error == EAFNOSUPPORT) continue;
    if (error != ECONNREFUSED) return false;
    refused = true;
  }
  return refused;
}

std::string_view WithoutScheme(std::string_view address) {
  if (!absl::ConsumePrefix(&address, kTlsPrefix)) absl::ConsumePrefix(&address, kPlaintextPrefix);
  return address;
}

bool IsLocal(std::string_view address) {
  if (address.starts_with("unix:")) return true;
  const std::string host(
      address.substr(0, address.ends_with(']') ? address.size() : address.rfind(':')));
  if (in_addr four; inet_pton(AF_INET, host.c_str(), &four) == 1) {
    return four.s_addr == INADDR_ANY || IsLoopback(four);
  }
  return absl::EqualsIgnoreCase(host, "localhost") || host == "[::1]" || host == "[::]";
}

absl::StatusOr<Reach> CheckCanListen(const std::string& address) {
  if (std::string_view path = address; absl::ConsumePrefix(&path, "unix:")) {
    XW_RETURN_IF_ERROR(CheckSocketFile(path));
    return Reach::kThisMachine;
  }
  XW_ASSIGN_OR_RETURN(const Addresses found, LookUp(address));
  // A name may have an IPv6 address that the machine cannot use, so one that works is enough.
  int last_error = 0;
  bool any_works = false;
  Reach reach = Reach::kThisMachine;
  for (const addrinfo* each = found.get(); each != nullptr; each = each->ai_next) {
    last_error = TryOnNewSocket(bind, each->ai_addr, each->ai_addrlen);
    if (last_error == EADDRINUSE) return SystemError(last_error);
    any_works |= last_error == 0;
    if (!IsLoopback(*each->ai_addr)) reach = Reach::kNetwork;
  }
  if (!any_works) return SystemError(last_error);
  return reach;
}

}  // namespace xworld
