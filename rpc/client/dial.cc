#include "rpc/client/dial.h"

#include <cstdlib>

#include "base/address.h"
#include "base/secret.h"
#include "base/status.h"
#include "rpc/access/certificate.h"
#include "rpc/access/token.h"

namespace xworld {
namespace {

// python/xworld/_client/access.py has the same rule.
absl::Status CheckPlaintext(const std::string& address, bool pinned) {
  if (pinned && address.starts_with(kPlaintextPrefix)) {
    return Invalid("this token is only ever sent over TLS; leave plaintext:// out of the address");
  }
  if (pinned || WithoutScheme(address) != address || IsLocal(address)) return absl::OkStatus();
  return Invalid(address, " is beyond loopback, and would be reached without TLS. Give the token ",
                 "that the server made, or start the address with tls:// or plaintext://");
}

}  // namespace

absl::StatusOr<Dialled> Dial(const ServerChoice& choice) {
  Dialled dialled = {.endpoint = {.address = choice.address}};
  const bool tls = choice.address.starts_with(kTlsPrefix);
  if (!tls && !choice.tls_ca.empty()) return Invalid("--tls-ca needs an --address with tls://");
  if (choice.address.empty()) {
    dialled.endpoint.token = NewSecret();  // Other users of the machine can reach its port.
    XW_ASSIGN_OR_RETURN(dialled.own_server, Server::Start(kAnyLocalPort, {.allow_onnx = true},
                                                          {.token = dialled.endpoint.token}));
    dialled.endpoint.address = dialled.own_server->address();
    return dialled;
  }
  if (WithoutScheme(choice.address).find("://") != std::string::npos) {
    return Invalid("--address must be HOST:PORT, tls://HOST:PORT or plaintext://HOST:PORT, but is ",
                   choice.address);
  }
  XW_ASSIGN_OR_RETURN(dialled.endpoint.token, FindToken(choice.token_file, kServerTokenVariable));
  XW_RETURN_IF_ERROR(CheckPlaintext(choice.address, !PinOf(dialled.endpoint.token).empty()));
  std::string ca = choice.tls_ca;
  if (ca.empty()) ca = absl::NullSafeStringView(std::getenv("XWORLD_TLS_CA"));
  if (tls && !ca.empty()) {
    XW_ASSIGN_OR_RETURN(dialled.endpoint.tls_ca, ReadPem(ca, "CERTIFICATE"));
  }
  return dialled;
}

absl::StatusOr<v1::ServerStatus> AskStatus(Endpoint endpoint) {
  endpoint.transport = Transport::kUnary;
  v1::Request request;
  request.mutable_status();
  XW_ASSIGN_OR_RETURN(const v1::Response response, Connect(endpoint)->Call(request));
  return response.status();
}

}  // namespace xworld
