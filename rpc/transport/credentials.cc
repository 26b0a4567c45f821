#include "rpc/transport/credentials.h"

#include <algorithm>
#include <span>
#include <string_view>

#include "absl/log/log.h"
#include "absl/strings/match.h"
#include "base/secret.h"
#include "grpc/credentials.h"
#include "grpc/grpc_security.h"
#include "rpc/transport/methods.h"

namespace xworld {
namespace {

std::string_view TextOf(const grpc_slice& slice) {
  return {reinterpret_cast<const char*>(GRPC_SLICE_START_PTR(slice)), GRPC_SLICE_LENGTH(slice)};
}

std::string_view Find(std::span<const grpc_metadata> headers, std::string_view name) {
  const auto found = std::ranges::find(headers, name, [](auto& each) { return TextOf(each.key); });
  return found == headers.end() ? "" : TextOf(found->value);
}

struct TokenCheck {
  grpc::Status Judge(std::span<const grpc_metadata> headers) const {
    constexpr std::string_view kScheme = "Bearer ";
    const std::string_view given = Find(headers, "authorization");
    if (absl::StartsWithIgnoreCase(given, kScheme) &&
        SameSecret(given.substr(kScheme.size()), token)) {
      return grpc::Status::OK;
    }
    if (Find(headers, ":path") == kHealthCheckPath) {
      if (health.MayWait()) return grpc::Status::OK;
      return {grpc::RESOURCE_EXHAUSTED, "too many health checks are waiting"};
    }
    LOG_EVERY_N_SEC(WARNING, 10) << "refused a call whose token is "
                                 << (given.empty() ? "missing" : "wrong");
    return {grpc::UNAUTHENTICATED,
            given.empty() ? "the server needs a token; set XWORLD_TOKEN, or give a token file"
                          : "the token is wrong"};
  }

  std::string token;
  Health& health;
};

void RunCheck(void* check, grpc_auth_context* /*context*/, const grpc_metadata* headers,
              size_t count, grpc_process_auth_metadata_done_cb done, void* call) {
  const grpc::Status verdict = static_cast<TokenCheck*>(check)->Judge({headers, count});
  done(call, nullptr, 0, nullptr, 0, static_cast<grpc_status_code>(verdict.error_code()),
       verdict.error_message().c_str());
}

// This uses gRPC's C interface, since the one for C++ checks headers only under TLS.
class Credentials final : public grpc::ServerCredentials {
 public:
  Credentials(const KeyPair& tls, const std::string& token, Health& health)
      : ServerCredentials(Create(tls)) {
    if (token.empty()) return;
    grpc_server_credentials_set_auth_metadata_processor(
        c_creds(), {.process = RunCheck,
                    .destroy = [](void* state) { delete static_cast<TokenCheck*>(state); },
                    .state = new TokenCheck{token, health}});
  }

 private:
  static grpc_server_credentials* Create(const KeyPair& tls) {
    if (tls.key.empty()) return grpc_insecure_server_credentials_create();
    grpc_ssl_pem_key_cert_pair pair = {tls.key.c_str(), tls.certificate.c_str()};
    return grpc_ssl_server_credentials_create(nullptr, &pair, 1, 0, nullptr);
  }
};

}  // namespace

std::shared_ptr<grpc::ServerCredentials> NewServerCredentials(const KeyPair& tls,
                                                              const std::string& token,
                                                              Health& health) {
  return std::make_shared<Credentials>(tls, token, health);
}

}  // namespace xworld
