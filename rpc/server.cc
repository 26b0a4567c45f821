#include "rpc/server.h"

#include <chrono>
#include <mutex>
#include <string>
#include <string_view>

#include "absl/log/log.h"
#include "absl/strings/match.h"
#include "configs/status.h"
#include "grpcpp/ext/proto_server_reflection_plugin.h"
#include "grpcpp/grpcpp.h"
#include "grpcpp/health_check_service_interface.h"
#include "grpcpp/support/method_handler.h"
#include "grpcpp/support/sync_stream.h"
#include "rpc/address.h"
#include "rpc/credentials.h"
#include "rpc/methods.h"
#include "rpc/service.h"
#include "rpc/shortcut.h"
#include "rpc/wire.h"

namespace xworld {
namespace {

using Stream = grpc::ServerReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer>;

constexpr auto kShutdownGrace = std::chrono::milliseconds(200);
constexpr int kSpareThreads = 64;  // For health checks, reflection, and refusing streams.

grpc::Status ToGrpc(const absl::Status& status) {
  return {static_cast<grpc::StatusCode>(status.code()), Cause(status)};
}

// On the wire a unary call is a stream of one message each way, and is served as one. Generated
// handlers would take in and parse a whole request before its token or its size could be checked.
class Handlers final : public grpc::Service {
 public:
  Handlers(const ServiceOptions& options, const AccessOptions& access)
      : service_(options),
        token_(access.token),
        streams_(access.max_streams, "--max-streams", "more stream") {
    Add(kStreamPath, nullptr);
    for (const UnaryMethod& method : UnaryMethods()) Add(method.path.c_str(), &method);
  }

  xworld::Service& service() { return service_; }

 private:
  void Add(const char* path, const UnaryMethod* unary) {
    using Handler =
        grpc::internal::BidiStreamingHandler<Handlers, grpc::ByteBuffer, grpc::ByteBuffer>;
    const auto serve = [unary](Handlers* self, grpc::ServerContext* context, Stream* stream) {
      return ToGrpc(self->Serve(unary, *context, *stream));
    };
    AddMethod(new grpc::internal::RpcServiceMethod(path, grpc::internal::RpcMethod::BIDI_STREAMING,
                                                   new Handler(serve, this)));
  }

  absl::Status CheckToken(const grpc::ServerContext& context) const {
    if (token_.empty()) return absl::OkStatus();
    constexpr std::string_view kScheme = "Bearer ";
    const auto header = context.client_metadata().find("authorization");
    const bool missing = header == context.client_metadata().end();
    if (!missing) {
      const std::string_view given(header->second.data(), header->second.size());
      if (absl::StartsWithIgnoreCase(given, kScheme) &&
          SameSecret(given.substr(kScheme.size()), token_)) {
        return absl::OkStatus();
      }
    }
    LOG_EVERY_N_SEC(WARNING, 10) << "refused " << context.peer() << ", whose token is "
                                 << (missing ? "missing" : "wrong");
    return absl::UnauthenticatedError(
        missing ? "the server needs a token; set XWORLD_TOKEN, or give a token file"
                : "the token is wrong");
  }

  absl::Status Serve(const UnaryMethod* unary, grpc::ServerContext& context, Stream& stream) {
    XW_RETURN_IF_ERROR(CheckToken(context));
    XW_ASSIGN_OR_RETURN(const Quota::Share share, streams_.Take(1));
    xworld::Service::Caller caller(service_, context.peer());
    for (grpc::ByteBuffer request; stream.Read(&request);) {
      const absl::StatusOr<Reply> outcome = Call(caller, request, unary);
      if (unary != nullptr) {
        XW_RETURN_IF_ERROR(outcome.status());
        const v1::Response& response = (*outcome)->response;
        stream.Write(
            ToBuffer(v1::Response::GetReflection()->GetMessage(response, unary->reply), *outcome));
        break;
      }
      const Reply reply = OrRefusal(outcome);
      if (!stream.Write(ToBuffer(reply->response, reply))) break;
    }
    return absl::OkStatus();
  }

  static absl::StatusOr<Reply> Call(xworld::Service::Caller& caller, grpc::ByteBuffer& request,
                                    const UnaryMethod* unary) {
    grpc::Slice bytes;
    if (!request.TrySingleSlice(&bytes).ok() && !request.DumpToSingleSlice(&bytes).ok()) {
      return Invalid("the request cannot be read");
    }
    request.Clear();
    return caller.Call({reinterpret_cast<const char*>(bytes.begin()), bytes.size()},
                       unary != nullptr ? unary->call : nullptr);
  }

  xworld::Service service_;
  const std::string token_;
  Quota streams_;
};

std::shared_ptr<grpc::ServerCredentials> CredentialsOf(const AccessOptions& access) {
  if (access.tls_certificate.empty()) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions tls;
  tls.pem_key_cert_pairs.push_back({access.tls_key, access.tls_certificate});
  return grpc::SslServerCredentials(tls);
}

class GrpcServer final : public Server {
 public:
  GrpcServer(const ServiceOptions& options, const AccessOptions& access)
      : handlers_(options, access) {}

  ~GrpcServer() override {
    if (server_) server_->Shutdown(std::chrono::system_clock::now() + kShutdownGrace);
  }

  absl::Status Listen(const std::string& listen, int64_t max_request, const AccessOptions& access) {
    XW_ASSIGN_OR_RETURN(reach_, CheckCanListen(listen));
    if (reach_ == Reach::kNetwork && access.token.empty() && !access.allow_unauthenticated) {
      return absl::FailedPreconditionError(
          "other machines could reach it, so it needs a token. Give --token-file or set "
          "XWORLD_TOKEN, or add --allow-unauthenticated");
    }
    const bool tls = !access.tls_certificate.empty();
    static std::once_flag plugins;
    std::call_once(plugins, [] {
      grpc::EnableDefaultHealthCheckService(true);
      grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    });
    int port = 0;
    grpc::ServerBuilder builder;
    builder.RegisterService(&handlers_);
    builder.AddListeningPort(listen, CredentialsOf(access), &port);
    builder.SetMaxReceiveMessageSize(static_cast<int>(max_request));
    builder.SetResourceQuota(
        grpc::ResourceQuota().SetMaxThreads(access.max_streams + kSpareThreads));
    // A small compressed request could grow into a huge one.
    builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
    builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);
    // Otherwise a second server would share the port, and get half of the first one's clients.
    builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
    // Put up with any client's keepalive.
    builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0);

    server_ = builder.BuildAndStart();
    if (!server_) {
      return absl::UnavailableError(tls ? "the TLS key and certificate are damaged, or no pair"
                                        : "gRPC could not open it");
    }
    if (!access.shortcut.empty()) {
      XW_ASSIGN_OR_RETURN(shortcut_, Shortcut::Open(access.shortcut, handlers_.service()));
    }
    server_->GetHealthCheckService()->SetServingStatus(kServiceName, true);
    address_ = absl::StrCat(tls ? kTlsPrefix : "",
                            listen.starts_with("unix:")
                                ? listen
                                : absl::StrCat(listen.substr(0, listen.rfind(':') + 1), port));
    return absl::OkStatus();
  }

  const std::string& address() const override { return address_; }
  Reach reach() const override { return reach_; }

  void Drain() override {
    handlers_.service().Drain();
    server_->GetHealthCheckService()->Shutdown();
  }

  v1::ServerStatus Status() override { return handlers_.service().Status(); }

 private:
  Handlers handlers_;
  std::unique_ptr<grpc::Server> server_;
  std::unique_ptr<Shortcut> shortcut_;
  std::string address_;
  Reach reach_ = Reach::kThisMachine;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const std::string& listen,
                                                      const ServiceOptions& options,
                                                      const AccessOptions& access) {
  auto server = std::make_unique<GrpcServer>(options, access);
  XW_RETURN_IF_ERROR(
      Within("cannot listen on " + listen, server->Listen(listen, options.max_request, access)));
  return server;
}

}  // namespace xworld
