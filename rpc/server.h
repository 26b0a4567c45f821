// Puts the service on a port, with health checks and reflection.

#ifndef XWORLD_RPC_SERVER_H_
#define XWORLD_RPC_SERVER_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "rpc/service.h"

namespace xworld {

inline constexpr char kDefaultAddress[] = "127.0.0.1:7424";
inline constexpr char kAnyLocalPort[] = "127.0.0.1:0";

class Server {
 public:
  // `listen` is HOST:PORT, where port 0 picks a free one, or unix:PATH.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const std::string& listen,
                                                       const ServiceOptions& options);

  // Gives running calls a moment to finish, then ends the streams.
  virtual ~Server() = default;

  // With the port that was picked.
  virtual const std::string& address() const = 0;
};

}  // namespace xworld

#endif  // XWORLD_RPC_SERVER_H_
