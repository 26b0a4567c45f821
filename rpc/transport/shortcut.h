// The stream without gRPC, between a private server and its owner: each Request and Response goes
// over a unix socket after its length, as four little-endian bytes, and any detached tensors follow
// bare. A round trip takes a tenth of the time. Only the package that ships with the program uses
// this, so it may change.

#ifndef XWORLD_RPC_TRANSPORT_SHORTCUT_H_
#define XWORLD_RPC_TRANSPORT_SHORTCUT_H_

#include <atomic>
#include <memory>
#include <string>
#include <thread>

#include "absl/status/statusor.h"
#include "rpc/service/service.h"

namespace xworld {

class Shortcut {
 public:
  // Asks for no token, so `path` must lie where only the owner can reach it.
  static absl::StatusOr<std::unique_ptr<Shortcut>> Open(const std::string& path, Service& service);
  Shortcut(const Shortcut&) = delete;
  Shortcut& operator=(const Shortcut&) = delete;
  ~Shortcut();

 private:
  struct Line {
    int socket;
    std::atomic<bool> over = false;
    std::jthread thread;
  };

  Shortcut(std::string path, int listener, Service& service);
  void Accept(const std::stop_token& stop);
  void Serve(Line& line);

  const std::string path_;
  const int listener_;
  Service& service_;
  std::jthread acceptor_;
};

}  // namespace xworld

#endif  // XWORLD_RPC_TRANSPORT_SHORTCUT_H_
