// The flags that choose a server.

#ifndef XWORLD_CLI_SERVER_FLAGS_H_
#define XWORLD_CLI_SERVER_FLAGS_H_

#include <string>

#include "cli/command.h"
#include "rpc/client/dial.h"

namespace xworld::cli {

inline void AddServerFlags(Flags& flags, ServerChoice& server, const std::string& address_help) {
  flags.Add({"--address", "[tls://|plaintext://]HOST:PORT", address_help}, server.address);
  flags.Add({"--token-file", "FILE", "Holds the server's token. Default: $XWORLD_TOKEN"},
            server.token_file);
  flags.Add({"--tls-ca", "FILE", "Certificates to trust. Default: $XWORLD_TLS_CA, or the system's"},
            server.tls_ca);
}

}  // namespace xworld::cli

#endif  // XWORLD_CLI_SERVER_FLAGS_H_
