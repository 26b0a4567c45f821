#include "rpc/transport/server.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>
#include <string_view>
#include <system_error>
#include <thread>

#include "base/address.h"
#include "base/status.h"
#include "grpcpp/ext/proto_server_reflection_plugin.h"
#include "grpcpp/grpcpp.h"
#include "rpc/access/token.h"
#include "rpc/service.grpc.pb.h"
#include "rpc/service/service.h"
#include "rpc/transport/call.h"
#include "rpc/transport/credentials.h"
#include "rpc/transport/health.h"
#include "rpc/transport/methods.h"
#include "rpc/transport/shortcut.h"
#include "rpc/transport/wire.h"

namespace xworld {
namespace {

constexpr auto kShutdownGrace = std::chrono::milliseconds(200);
// These are for calls that are refused or need no stream, and there are as many for reflection.
constexpr int kSpareThreads = 64;
// A client has one connection for its stream, and now and then another to renew its lease.
constexpr int kConnectionsPerStream = 2;
constexpr int kSpareConnections = 1024;
constexpr int64_t kSpareBufferBytes = 64 << 20;
constexpr int kHandshakeMilliseconds = 10'000;
constexpr int kIdleMilliseconds = 30'000;

grpc::Status ToGrpc(const absl::Status& status, bool no_free_stream = false) {
  if (status.ok()) return grpc::Status::OK;
  v1::Refusal details;
  details.set_code(status.raw_code());
  details.set_no_free_stream(no_free_stream);
  return {static_cast<grpc::StatusCode>(status.code()), WireMessage(status),
          details.SerializeAsString()};
}

// These are quick, and wanted most when a server is full.
bool NeedsNoStream(const UnaryMethod* unary) {
  const int call = unary != nullptr ? unary->call->number() : 0;
  return call == v1::Request::kStatus || call == v1::Request::kFree ||
         call == v1::Request::kRenew || call == v1::Request::kClose;
}

// Takes the service's calls, and gives each a thread.
class Handlers {
 public:
  Handlers(const ServiceOptions& options, const AccessOptions& access)
      : service_(options),
        streams_(access.max_streams, "--max-streams", "more stream"),
        // Each batch may have a paused call.
        max_threads_(access.max_streams + options.max_batches + kSpareThreads) {}

  // This must come after the server has been shut down, and before it goes away.
  void Join() {
    if (acceptor_.joinable()) acceptor_.join();
    std::unique_lock lock(mutex_);
    thread_ended_.wait(lock, [this] { return threads_ == 0; });
  }

  Service& service() { return service_; }
  Health& health() { return health_; }

  void Register(grpc::ServerBuilder& builder) {
    // Reflection lists only a service that has a registered method.
    builder.RegisterService(&stream_method_);
    builder.RegisterAsyncGenericService(&other_methods_);
    arrivals_ = builder.AddCompletionQueue();
  }

  // This must come after the server has started.
  void Start() {
    acceptor_ = std::thread([this] { Accept(); });
  }

 private:
  void Expect(bool stream) {
    auto* call = new Call;
    if (stream) {
      stream_method_.RequestStream(&call->context, &call->stream, &call->queue, arrivals_.get(),
                                   call);
    } else {
      other_methods_.RequestCall(&call->context, &call->stream, &call->queue, arrivals_.get(),
                                 call);
    }
  }

  // Runs until the server has shut down, and so failed both of the calls that are expected.
  void Accept() {
    Expect(true);
    Expect(false);
    void* tag;
    bool arrived;
    for (int expected = 2; expected > 0;) {
      const auto next =
          arrivals_->AsyncNext(&tag, &arrived, Health::Clock::now() + Health::kPatience);
      health_.DropChecksBefore(Health::Clock::now() - Health::kPatience);
      if (next != grpc::CompletionQueue::GOT_EVENT) continue;
      const std::shared_ptr<Call> call(static_cast<Call*>(tag));
      if (arrived) {
        Expect(call->context.method().empty());
        Dispatch(call);
      } else {
        --expected;
      }
    }
    health_.DropChecksBefore(Health::Clock::time_point::max());
    arrivals_->Shutdown();
    while (arrivals_->Next(&tag, &arrived)) {
    }
  }

  void Dispatch(const std::shared_ptr<Call>& call) {
    if (call->context.method() == kHealthCheckPath) return health_.Check(call);
    if (Spawn(call)) return;
    call->context.TryCancel();  // Otherwise its client could keep this thread waiting.
    call->Finish(grpc::Status::CANCELLED);
  }

  bool Spawn(std::shared_ptr<Call> call) try {
    const std::scoped_lock lock(mutex_);
    if (threads_ >= max_threads_) return false;
    std::thread([this, own = std::move(call)]() mutable {
      own->Finish(Admit(*own));
      own.reset();
      const std::scoped_lock last(mutex_);
      --threads_;
      thread_ended_.notify_all();
    }).detach();
    ++threads_;
    return true;
  } catch (const std::system_error&) {
    return false;
  }

  grpc::Status Admit(Call& call) {
    const std::string& path = call.context.method();  // The registered method has none.
    const UnaryMethod* unary = FindUnaryMethod(path);
    if (unary == nullptr && !path.empty() && path != kHealthWatchPath) {
      return {grpc::UNIMPLEMENTED, "this server has no such call; upgrade the older of the two"};
    }
    absl::StatusOr<Quota::Share> share = streams_.Take(NeedsNoStream(unary) ? 0 : 1);
    if (!share.ok()) return ToGrpc(share.status(), /*no_free_stream=*/true);
    if (path != kHealthWatchPath) return ToGrpc(Serve(call, unary, *std::move(share)));
    health_.Watch(call);
    return grpc::Status::OK;
  }

  absl::Status Serve(Call& call, const UnaryMethod* unary, Quota::Share share) {
    Service::Caller caller(service_, call.context.peer(), [&] {
      if (!call.Gone()) return false;
      share.reset();  // The call may pause, and its client needs a stream to come back on.
      return true;
    });
    const bool detaches = call.context.client_metadata().contains("xworld-detach");
    for (grpc::ByteBuffer request; call.Read(request);) {
      const absl::StatusOr<Reply> outcome = CallService(caller, request, unary);
      if (unary != nullptr) {
        XW_RETURN_IF_ERROR(outcome.status());
        const v1::Response& response = (*outcome)->response;
        call.Write({ToBuffer(v1::Response::GetReflection()->GetMessage(response, unary->reply),
                             *outcome)});
        break;
      }
      const Reply reply = OrRefusal(outcome);
      if (!call.Write(detaches ? ToDetachedBuffers(reply)
                               : std::deque{ToBuffer(reply->response, reply)})) {
        break;
      }
    }
    return absl::OkStatus();
  }

  static absl::StatusOr<Reply> CallService(Service::Caller& caller, grpc::ByteBuffer& request,
                                           const UnaryMethod* unary) {
    grpc::Slice bytes;
    if (!request.TrySingleSlice(&bytes).ok() && !request.DumpToSingleSlice(&bytes).ok()) {
      return Invalid("the request cannot be read");
    }
    request.Clear();
    return caller.Call({reinterpret_cast<const char*>(bytes.begin()), bytes.size()},
                       unary != nullptr ? unary->call : nullptr);
  }

  Service service_;
  Health health_;
  Quota streams_;
  const int64_t max_threads_;
  v1::Environment::WithRawMethod_Stream<v1::Environment::Service> stream_method_;
  grpc::AsyncGenericService other_methods_;
  std::unique_ptr<grpc::ServerCompletionQueue> arrivals_;
  std::mutex mutex_;
  std::condition_variable thread_ended_;
  int threads_ = 0;
  std::thread acceptor_;
};

absl::Status CheckFitForNetwork(const AccessOptions& access) {
  if (access.token.empty() && !access.allow_unauthenticated) {
    return absl::FailedPreconditionError(
        "other machines could reach it, so it needs a token. Give --token-file or set "
        "XWORLD_TOKEN, or add --allow-unauthenticated");
  }
  if (access.tls.key.empty() && !access.allow_plaintext) {
    return absl::FailedPreconditionError(
        "other machines could reach it, so it needs TLS. Leave out your own token and "
        "--allow-unauthenticated to get both TLS and a token, or give --tls-cert and --tls-key, "
        "or add --allow-plaintext");
  }
  return absl::OkStatus();
}

// gRPC shrinks its connections' buffers as they near this in all, and past it ends calls.
size_t BufferBytes(const ServiceOptions& options) {
  return std::max(options.max_memory / 4, 2 * options.max_request + kSpareBufferBytes);
}

std::string_view SchemeForClients(const AccessOptions& access, Reach reach) {
  if (!access.tls.key.empty()) return PinOf(access.token).empty() ? kTlsPrefix : "";
  return reach == Reach::kNetwork ? kPlaintextPrefix : "";
}

class GrpcServer final : public Server {
 public:
  GrpcServer(const ServiceOptions& options, const AccessOptions& access)
      : handlers_(options, access) {}

  ~GrpcServer() override {
    handlers_.service().Stop();
    if (server_) server_->Shutdown(std::chrono::system_clock::now() + kShutdownGrace);
    handlers_.Join();
  }

  absl::Status Listen(const std::string& listen, const ServiceOptions& options,
                      const AccessOptions& access) {
    XW_ASSIGN_OR_RETURN(const Reach reach, CheckCanListen(listen));
    if (reach == Reach::kNetwork) XW_RETURN_IF_ERROR(CheckFitForNetwork(access));
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    int port = 0;
    grpc::ServerBuilder builder;
    handlers_.Register(builder);
    builder.AddListeningPort(
        listen, NewServerCredentials(access.tls, access.token, handlers_.health()), &port);
    builder.SetMaxReceiveMessageSize(static_cast<int>(options.max_request));
    builder.SetResourceQuota(
        grpc::ResourceQuota().SetMaxThreads(kSpareThreads).Resize(BufferBytes(options)));
    builder.AddChannelArgument(GRPC_ARG_MAX_ALLOWED_INCOMING_CONNECTIONS,
                               kConnectionsPerStream * access.max_streams + kSpareConnections);
    builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS, access.max_streams + kSpareThreads);
    builder.AddChannelArgument(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, kHandshakeMilliseconds);
    builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_IDLE_MS, kIdleMilliseconds);
    // A small compressed request could grow into a huge one.
    builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
    builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);
    // Otherwise a second server would share the port, and get half of the first one's clients.
    builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
    // Put up with any client's keepalive.
    builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0);
    // Notice a client that has vanished. A ping can wait long behind a reply on a slow line.
    const auto lease_within = [&options](double low, double high) {
      return static_cast<int>(1000 * std::clamp(options.lease.count(), low, high));
    };
    if (access.shortcut.empty()) {
      builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, lease_within(10, 60));
      builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, lease_within(20, 600));
      builder.AddChannelArgument("grpc.http2.ping_timeout_ms", lease_within(20, 600));
      builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
    }

    server_ = builder.BuildAndStart();
    if (!server_) return absl::UnavailableError("gRPC could not open it");
    handlers_.Start();
    if (!access.shortcut.empty()) {
      XW_ASSIGN_OR_RETURN(shortcut_, Shortcut::Open(access.shortcut, handlers_.service()));
    }
    address_ = absl::StrCat(SchemeForClients(access, reach),
                            listen.starts_with("unix:")
                                ? listen
                                : absl::StrCat(listen.substr(0, listen.rfind(':') + 1), port));
    return absl::OkStatus();
  }

  const std::string& address() const override { return address_; }

  void Drain() override {
    handlers_.service().Drain();
    handlers_.health().StopServing();
  }

  v1::ServerStatus Status() override { return handlers_.service().Status(); }

 private:
  Handlers handlers_;
  std::unique_ptr<grpc::Server> server_;
  std::unique_ptr<Shortcut> shortcut_;
  std::string address_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const std::string& listen,
                                                      const ServiceOptions& options,
                                                      const AccessOptions& access) {
  auto server = std::make_unique<GrpcServer>(options, access);
  XW_RETURN_IF_ERROR(Within("cannot listen on " + listen, server->Listen(listen, options, access)));
  return server;
}

}  // namespace xworld
