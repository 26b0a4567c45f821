// Puts the service on a port, with TLS, a token, health checks and reflection.

#ifndef XWORLD_RPC_TRANSPORT_SERVER_H_
#define XWORLD_RPC_TRANSPORT_SERVER_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "rpc/access/certificate.h"
#include "rpc/host/host.h"
#include "rpc/service.pb.h"

namespace xworld {

inline constexpr char kDefaultAddress[] = "127.0.0.1:7424";
inline constexpr char kAnyLocalPort[] = "127.0.0.1:0";

struct AccessOptions {
  std::string token;  // If given, every call but the health check must bring it.
  KeyPair tls;
  // A server beyond loopback needs these to go without a token, and without TLS.
  bool allow_unauthenticated = false;
  bool allow_plaintext = false;
  int max_streams = 1024;  // Unary calls under way count too. Each has a thread.
  std::string shortcut;    // This is the path of a private server's Shortcut.
};

class Server {
 public:
  // `listen` is HOST:PORT, where port 0 picks a free one, or unix:PATH.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const std::string& listen,
                                                       const ServiceOptions& options,
                                                       const AccessOptions& access = {});

  // Gives running calls a moment to finish, then ends the streams.
  virtual ~Server() = default;

  // It is for clients, and has the port that was picked, and a scheme in front if they need one.
  virtual const std::string& address() const = 0;

  // Fails the health check and refuses new batches. Those that exist go on.
  virtual void Drain() = 0;

  virtual v1::ServerStatus Status() = 0;
};

}  // namespace xworld

#endif  // XWORLD_RPC_TRANSPORT_SERVER_H_
