// A client's connection to a server, which connects again whenever it drops.

#ifndef XWORLD_RPC_CLIENT_CONNECTION_H_
#define XWORLD_RPC_CLIENT_CONNECTION_H_

#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "rpc/service.pb.h"

namespace xworld {

enum class Transport : uint8_t { kStream, kUnary };

struct Endpoint {
  std::string address;  // HOST:PORT or unix:PATH, after any tls:// or plaintext://.
  std::string token;    // One with a pin means TLS, with that certificate only.
  std::string tls_ca;   // PEM certificates to trust, instead of the system's.
  Transport transport = Transport::kStream;
};

class Connection {
 public:
  virtual ~Connection() = default;

  // If the line drops, this sends the request again, so a call that changes a batch must have a
  // sequence number. A refusal comes back as the status. A failure of the transport names the
  // address. A lost server is tried for ten minutes, but only for seconds if its machine says that
  // nothing listens there any more. A job's update gets through in pieces if it cannot whole.
  virtual absl::StatusOr<v1::Response> Call(const v1::Request& request) = 0;
};

// Whether the server answers shows on the first call.
std::unique_ptr<Connection> Connect(const Endpoint& endpoint);

}  // namespace xworld

#endif  // XWORLD_RPC_CLIENT_CONNECTION_H_
