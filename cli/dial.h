// Reaching the server that the user names, or one in this process.

#ifndef XWORLD_CLI_DIAL_H_
#define XWORLD_CLI_DIAL_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "cli/command.h"
#include "rpc/connection.h"
#include "rpc/server.h"

namespace xworld::cli {

struct ServerFlags {
  void AddTo(Flags& flags, const std::string& address_help);

  std::string address;
  std::string token_file;
  std::string tls_ca;
};

struct Dialled {
  std::unique_ptr<Server> own_server;  // If no address was given.
  Endpoint endpoint;
};

absl::StatusOr<Dialled> Dial(const ServerFlags& flags);

absl::StatusOr<v1::ServerStatus> AskStatus(Connection& connection);

}  // namespace xworld::cli

#endif  // XWORLD_CLI_DIAL_H_
