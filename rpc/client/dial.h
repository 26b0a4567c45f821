// Reaching the server that the user names, or one in this process.

#ifndef XWORLD_RPC_CLIENT_DIAL_H_
#define XWORLD_RPC_CLIENT_DIAL_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "rpc/client/connection.h"
#include "rpc/transport/server.h"

namespace xworld {

// The server that the user has named.
struct ServerChoice {
  std::string address;
  std::string token_file;
  std::string tls_ca;
};

struct Dialled {
  std::unique_ptr<Server> own_server;  // It exists if no address was given.
  Endpoint endpoint;
};

absl::StatusOr<Dialled> Dial(const ServerChoice& choice);

// Works on a server whose streams are all taken.
absl::StatusOr<v1::ServerStatus> AskStatus(Endpoint endpoint);

}  // namespace xworld

#endif  // XWORLD_RPC_CLIENT_DIAL_H_
