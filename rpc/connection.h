// A client's line to a server.

#ifndef XWORLD_RPC_CONNECTION_H_
#define XWORLD_RPC_CONNECTION_H_

#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "rpc/service.pb.h"

namespace xworld {

enum class Transport : uint8_t { kStream, kUnary };

class Connection {
 public:
  virtual ~Connection() = default;

  // A refusal comes back as the status. A failure of the transport names the address.
  virtual absl::StatusOr<v1::Response> Call(const v1::Request& request) = 0;
};

// Whether the server answers shows on the first call.
std::unique_ptr<Connection> Connect(const std::string& address,
                                    Transport transport = Transport::kStream);

}  // namespace xworld

#endif  // XWORLD_RPC_CONNECTION_H_
