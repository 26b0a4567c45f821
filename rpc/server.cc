#include "rpc/server.h"

#include <chrono>
#include <mutex>
#include <string>
#include <string_view>

#include "configs/status.h"
#include "configs/utf8.h"
#include "grpcpp/ext/proto_server_reflection_plugin.h"
#include "grpcpp/grpcpp.h"
#include "grpcpp/health_check_service_interface.h"
#include "rpc/address.h"
#include "rpc/service.grpc.pb.h"

namespace xworld {
namespace {

constexpr int kMaxRequestBytes = 1 << 30;
constexpr auto kShutdownGrace = std::chrono::milliseconds(200);

// An error may quote the user's bytes.
v1::Response Refusal(const absl::Status& status) {
  v1::Response response;
  response.mutable_refusal()->set_code(status.raw_code());
  response.mutable_refusal()->set_message(AsUtf8(status.message()));
  return response;
}

class Handlers final : public v1::Environment::Service {
 public:
  explicit Handlers(const ServiceOptions& options) : service_(options) {}

// A unary call is the stream's call of the same name, with `part` of its response.
#define XW_UNARY(Name, field, Response, part)                                               \
  grpc::Status Name(grpc::ServerContext*, const v1::Name##Request* call, v1::Response* out) \
      override {                                                                            \
    v1::Request request;                                                                    \
    *request.mutable_##field() = *call;                                                     \
    return Answer(request, [out](const Reply& reply) { *out = reply->part(); });            \
  }
  XW_UNARY(Create, create, CreateResponse, created)
  XW_UNARY(Reset, reset, Results, results)
  XW_UNARY(Step, step, Results, results)
  XW_UNARY(Observe, observe, Results, results)
  XW_UNARY(GetState, get_state, GetStateResponse, states)
  XW_UNARY(SetState, set_state, Done, done)
  XW_UNARY(Fork, fork, Done, done)
  XW_UNARY(Configure, configure, Done, done)
  XW_UNARY(Render, render, Pictures, pictures)
  XW_UNARY(Advise, advise, Advice, advice)
  XW_UNARY(Close, close, Done, done)
#undef XW_UNARY

  grpc::Status Stream(grpc::ServerContext* /*context*/,
                      grpc::ServerReaderWriter<v1::Response, v1::Request>* stream) override {
    xworld::Service::Caller caller(service_);
    for (v1::Request request; stream->Read(&request);) {
      const absl::StatusOr<Reply> reply = caller.Call(request);
      if (!(reply.ok() ? stream->Write(**reply) : stream->Write(Refusal(reply.status())))) break;
    }
    return grpc::Status::OK;
  }

 private:
  grpc::Status Answer(const v1::Request& request, absl::FunctionRef<void(const Reply&)> take) {
    const absl::StatusOr<Reply> reply = xworld::Service::Caller(service_).Call(request);
    if (!reply.ok()) {
      return {static_cast<grpc::StatusCode>(reply.status().code()),
              AsUtf8(reply.status().message())};
    }
    take(*reply);
    return grpc::Status::OK;
  }

  xworld::Service service_;
};

class GrpcServer final : public Server {
 public:
  explicit GrpcServer(const ServiceOptions& options) : handlers_(options) {}

  ~GrpcServer() override {
    if (server_) server_->Shutdown(std::chrono::system_clock::now() + kShutdownGrace);
  }

  absl::Status Listen(const std::string& listen) {
    XW_RETURN_IF_ERROR(CheckCanListen(listen));
    int port = 0;
    static std::once_flag plugins;
    std::call_once(plugins, [] {
      grpc::EnableDefaultHealthCheckService(true);
      grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    });
    grpc::ServerBuilder builder;
    builder.RegisterService(&handlers_);
    builder.AddListeningPort(listen, grpc::InsecureServerCredentials(), &port);
    builder.SetMaxReceiveMessageSize(kMaxRequestBytes);
    // Otherwise a second server would share the port, and get half of the first one's clients.
    builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
    // Put up with any client's keepalive.
    builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0);

    server_ = builder.BuildAndStart();
    if (!server_) return absl::UnavailableError("gRPC could not open it");
    server_->GetHealthCheckService()->SetServingStatus(v1::Environment::service_full_name(), true);
    address_ = listen.starts_with("unix:")
                   ? listen
                   : absl::StrCat(listen.substr(0, listen.rfind(':') + 1), port);
    return absl::OkStatus();
  }

  const std::string& address() const override { return address_; }

 private:
  Handlers handlers_;
  std::unique_ptr<grpc::Server> server_;
  std::string address_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const std::string& listen,
                                                      const ServiceOptions& options) {
  auto server = std::make_unique<GrpcServer>(options);
  XW_RETURN_IF_ERROR(Within("cannot listen on " + listen, server->Listen(listen)));
  return server;
}

}  // namespace xworld
