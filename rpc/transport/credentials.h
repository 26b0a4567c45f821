// What a peer must get past before a server reads anything that it sends: TLS, and the token.

#ifndef XWORLD_RPC_TRANSPORT_CREDENTIALS_H_
#define XWORLD_RPC_TRANSPORT_CREDENTIALS_H_

#include <memory>
#include <string>

#include "grpcpp/security/server_credentials.h"
#include "rpc/access/certificate.h"
#include "rpc/transport/health.h"

namespace xworld {

// If there is a token, gRPC itself refuses every call without it but the health check, by its
// headers alone. That matters since gRPC takes in a whole message before it looks at the size.
std::shared_ptr<grpc::ServerCredentials> NewServerCredentials(const KeyPair& tls,
                                                              const std::string& token,
                                                              Health& health);

}  // namespace xworld

#endif  // XWORLD_RPC_TRANSPORT_CREDENTIALS_H_
