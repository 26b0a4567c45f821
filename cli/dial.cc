#include "cli/dial.h"

#include <cstdlib>

#include "configs/status.h"
#include "rpc/address.h"
#include "rpc/credentials.h"

namespace xworld::cli {

void ServerFlags::AddTo(Flags& flags, const std::string& address_help) {
  flags.Add({"--address", "[tls://]HOST:PORT", address_help}, address);
  flags.Add({"--token-file", "FILE", "Holds the server's token. Default: $XWORLD_TOKEN"},
            token_file);
  flags.Add({"--tls-ca", "FILE", "Certificates to trust. Default: $XWORLD_TLS_CA, or the system's"},
            tls_ca);
}

absl::StatusOr<Dialled> Dial(const ServerFlags& flags) {
  Dialled dialled = {.endpoint = {.address = flags.address}};
  const bool tls = flags.address.starts_with(kTlsPrefix);
  if (!tls && !flags.tls_ca.empty()) return Invalid("--tls-ca needs an --address with tls://");
  if (flags.address.empty()) {
    dialled.endpoint.token = NewSecret();  // Other users of the machine can reach its port.
    XW_ASSIGN_OR_RETURN(dialled.own_server,
                        Server::Start(kAnyLocalPort, {}, {.token = dialled.endpoint.token}));
    dialled.endpoint.address = dialled.own_server->address();
    return dialled;
  }
  if (!tls && flags.address.find("://") != std::string::npos) {
    return Invalid("--address must be HOST:PORT or tls://HOST:PORT, but is ", flags.address);
  }
  XW_ASSIGN_OR_RETURN(dialled.endpoint.token, FindToken(flags.token_file));
  std::string ca = flags.tls_ca;
  if (ca.empty()) ca = absl::NullSafeStringView(std::getenv("XWORLD_TLS_CA"));
  if (tls && !ca.empty()) {
    XW_ASSIGN_OR_RETURN(dialled.endpoint.tls_ca, ReadPem(ca, "CERTIFICATE"));
  }
  return dialled;
}

absl::StatusOr<v1::ServerStatus> AskStatus(Connection& connection) {
  v1::Request request;
  request.mutable_status();
  XW_ASSIGN_OR_RETURN(const v1::Response response, connection.Call(request));
  return response.status();
}

}  // namespace xworld::cli
