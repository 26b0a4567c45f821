#include "rpc/client/connection.h"

#include <algorithm>
#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/address.h"
#include "grpcpp/generic/generic_stub.h"
#include "grpcpp/grpcpp.h"
#include "grpcpp/security/tls_certificate_verifier.h"
#include "rpc/access/certificate.h"
#include "rpc/access/token.h"
#include "rpc/service.grpc.pb.h"
#include "rpc/transport/methods.h"

namespace xworld {
namespace {

using Seconds = std::chrono::duration<double>;
using google::protobuf::MessageLite;

// python/xworld/_client/connection.py has the same times.
constexpr Seconds kPatience(600);
constexpr Seconds kPatienceWhenRefused(3);
constexpr Seconds kPatienceAtFirstAndLast(0.5);
constexpr Seconds kFirstPause(0.002);
constexpr Seconds kLongestPause(2);
// On a slow line a ping's answer waits behind the data, and gRPC takes no notice that data is
// arriving. So when a line fails after this long, the next one gets four times as long.
constexpr Seconds kPingTimeout(20);
constexpr Seconds kLongestPingTimeout(3600);

constexpr size_t kSmallRequestBytes = 1 << 20;  // Every server takes a request of this size.
// After a failure a job's updates come in pieces, which grow until they are this large again.
constexpr size_t kWholeUpdateBytes = 4 << 20;
constexpr size_t kSmallestPieceBytes = 1 << 10;
constexpr char kWrongCertificate[] = "its certificate is not the one that the token is for";

// gRPC runs this during the handshake, and so before it sends the token.
class PinCheck final : public grpc::experimental::ExternalCertificateVerifier {
 public:
  using Handshake = grpc::experimental::TlsCustomVerificationCheckRequest;

  explicit PinCheck(std::string pin) : pin_(std::move(pin)) {}

  bool Verify(Handshake* handshake, std::function<void(grpc::Status)> /*later*/,
              grpc::Status* verdict) override {
    const grpc::string_ref shown = handshake->peer_cert();
    const bool same = !shown.empty() && PinOfCertificate({shown.data(), shown.size()}) == pin_;
    *verdict = same ? grpc::Status::OK : grpc::Status(grpc::UNAUTHENTICATED, kWrongCertificate);
    return true;
  }

  void Cancel(Handshake* /*handshake*/) override {}

 private:
  const std::string pin_;
};

std::shared_ptr<grpc::ChannelCredentials> CredentialsFor(const Endpoint& endpoint) {
  if (const std::string pin = PinOf(endpoint.token); !pin.empty()) {
    grpc::experimental::TlsChannelCredentialsOptions tls;
    tls.set_verify_server_certs(false);  // The pin takes the place of authorities and names.
    tls.set_check_call_host(false);
    tls.set_certificate_verifier(PinCheck::Create<PinCheck>(pin));
    return grpc::experimental::TlsCredentials(tls);
  }
  if (!endpoint.address.starts_with(kTlsPrefix)) return grpc::InsecureChannelCredentials();
  return grpc::SslCredentials({.pem_root_certs = endpoint.tls_ca});
}

std::shared_ptr<grpc::Channel> MakeChannel(const Endpoint& endpoint, Seconds ping_timeout) {
  const std::string target(WithoutScheme(endpoint.address));
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, IsLocal(target) ? 0 : 1);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  // Despite its name, this is how long an attempt to connect may take.
  arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, 5000);
  // These notice a line that has gone silent.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 10'000);
  arguments.SetInt("grpc.http2.ping_timeout_ms", static_cast<int>(1000 * ping_timeout.count()));
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  return grpc::CreateCustomChannel(target, CredentialsFor(endpoint), arguments);
}

// Says whether the same request might get through on a new line.
bool IsTransient(const v1::Request& request, const grpc::Status& status) {
  if (status.error_code() == grpc::RESOURCE_EXHAUSTED && status.error_details().empty()) {
    return request.ByteSizeLong() <= kSmallRequestBytes;  // Others have filled its buffers.
  }
  return status.error_code() == grpc::UNAVAILABLE || status.error_code() == grpc::CANCELLED ||
         status.error_code() == grpc::UNKNOWN || status.error_code() == grpc::INTERNAL;
}

// One connection, which is not used again once it has failed.
class Line {
 public:
  Line(const Endpoint& endpoint, Seconds ping_timeout)
      : endpoint_(endpoint), channel_(MakeChannel(endpoint, ping_timeout)), stub_(channel_) {}

  ~Line() {
    if (stream_ == nullptr) return;
    context_.TryCancel();
    stream_->Finish();
  }

  grpc::Status Call(const v1::Request& request, v1::Response& response) {
    if (endpoint_.transport == Transport::kUnary) return CallUnary(request, response);
    if (stream_ == nullptr) {
      AddToken(context_);
      stream_ = stub_.Stream(&context_);
    }
    if (stream_->Write(request) && stream_->Read(&response)) return grpc::Status::OK;
    const grpc::Status status = std::exchange(stream_, nullptr)->Finish();
    return status.ok() ? grpc::Status(grpc::UNAVAILABLE, "it hung up") : status;
  }

 private:
  void AddToken(grpc::ClientContext& context) const {
    if (!endpoint_.token.empty()) context.AddMetadata("authorization", "Bearer " + endpoint_.token);
  }

  grpc::Status CallUnary(const v1::Request& request, v1::Response& response) {
    for (const UnaryMethod& method : UnaryMethods()) {
      if (method.call->number() != request.call_case()) continue;
      grpc::ClientContext context;
      AddToken(context);
      grpc::CompletionQueue queue;
      const auto call =
          grpc::TemplatedGenericStub<MessageLite, MessageLite>(channel_).PrepareUnaryCall(
              &context, method.path, v1::Request::GetReflection()->GetMessage(request, method.call),
              &queue);
      grpc::Status status;
      call->StartCall();
      call->Finish(v1::Response::GetReflection()->MutableMessage(&response, method.reply), &status,
                   &status);
      queue.Shutdown();
      void* tag;
      for (bool ok; queue.Next(&tag, &ok);) {
      }
      if (status.error_code() != grpc::INTERNAL) return status;
      // The error is the server's own, so the call may have run and must not be sent again.
      response.mutable_refusal()->set_code(status.error_code());
      response.mutable_refusal()->set_message(status.error_message());
      return grpc::Status::OK;
    }
    return {grpc::INVALID_ARGUMENT, "the request holds no call"};
  }

  const Endpoint& endpoint_;
  std::shared_ptr<grpc::Channel> channel_;
  v1::Environment::Stub stub_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientReaderWriter<v1::Request, v1::Response>> stream_;
};

class RetryingConnection final : public Connection {
 public:
  explicit RetryingConnection(Endpoint endpoint) : endpoint_(std::move(endpoint)) {}

  absl::StatusOr<v1::Response> Call(const v1::Request& request) override {
    const auto begin = std::chrono::steady_clock::now();
    std::optional<std::chrono::steady_clock::time_point> lost;
    Seconds ping_timeout = kPingTimeout;
    std::string arrived;
    for (Seconds pause = kFirstPause;; pause = std::min(2 * pause, kLongestPause)) {
      if (line_ == nullptr) line_ = std::make_unique<Line>(endpoint_, ping_timeout);
      const auto sent = std::chrono::steady_clock::now();
      v1::Response response;
      const size_t arrived_before = arrived.size();
      const grpc::Status status = Attempt(request, arrived, response);
      if (status.ok()) {
        answered_ = true;
        if (!response.has_refusal()) return response;
        return absl::Status(static_cast<absl::StatusCode>(std::max(response.refusal().code(), 1)),
                            response.refusal().message());
      }
      line_.reset();
      piece_bytes_ = std::max(piece_bytes_ / 4, kSmallestPieceBytes);
      if (arrived.size() > arrived_before) {  // The server is there, so the waiting starts afresh.
        lost.reset();
        pause = kFirstPause;
      }
      if (std::chrono::steady_clock::now() - sent >= ping_timeout) {
        ping_timeout = std::min(4 * ping_timeout, kLongestPingTimeout);
      }
      if (!lost) lost = answered_ ? std::chrono::steady_clock::now() : begin;
      const Seconds waited = std::chrono::steady_clock::now() - *lost;
      // A full server may not have noticed yet that the last line has gone.
      v1::Refusal details;
      const bool full =
          answered_ && details.ParseFromString(status.error_details()) && details.no_free_stream();
      const bool transient = IsTransient(request, status);
      if (full ? waited >= kPatienceWhenRefused : !transient || ShouldGiveUp(request, waited)) {
        return Explain(status, transient);
      }
      std::this_thread::sleep_for(pause);
    }
  }

 private:
  // Calls on the present line. `arrived` keeps the pieces of a job's update for the next one.
  grpc::Status Attempt(const v1::Request& request, std::string& arrived, v1::Response& response) {
    if (request.continue_job().sequence() == 0 || piece_bytes_ == kWholeUpdateBytes) {
      return line_->Call(request, response);
    }
    v1::Request again = request;
    while (true) {
      again.mutable_piece()->set_offset(arrived.size());
      // Each piece costs the whole request, so a smaller one would gain nothing.
      again.mutable_piece()->set_max_bytes(std::max(piece_bytes_, request.ByteSizeLong()));
      grpc::Status status = line_->Call(again, response);
      if (!status.ok() || !response.has_piece()) return status;
      arrived += response.piece().data();
      if (!response.piece().more()) break;
      piece_bytes_ = std::min(2 * piece_bytes_, kWholeUpdateBytes);
    }
    if (response.ParseFromString(arrived)) return grpc::Status::OK;
    return {grpc::DATA_LOSS, "the pieces of the server's reply do not fit together"};
  }

  bool ShouldGiveUp(const v1::Request& request, Seconds waited) const {
    if (!answered_ || request.has_close()) return waited >= kPatienceAtFirstAndLast;
    return waited >= kPatience || (waited >= kPatienceWhenRefused &&
                                   NothingListens(std::string(WithoutScheme(endpoint_.address))));
  }

  absl::Status Explain(const grpc::Status& status, bool transient) const {
    const std::string& address = endpoint_.address;
    if (status.error_code() == grpc::UNIMPLEMENTED) {
      return absl::UnimplementedError(absl::StrCat(address, " is not an XWorld server"));
    }
    if (absl::StrContains(status.error_message(), kWrongCertificate)) {
      return absl::UnauthenticatedError(absl::StrCat(address, ": ", kWrongCertificate));
    }
    if (transient) {
      const char* manner = !PinOf(endpoint_.token).empty() ? "with the token's identity"
                           : address.starts_with(kTlsPrefix)
                               ? "with a TLS certificate that you trust"
                               : "without TLS";
      return absl::UnavailableError(absl::StrCat("no answer from an XWorld server at ", address,
                                                 ". Is `xworld serve` listening there, ", manner,
                                                 "? The cause: ", status.error_message()));
    }
    const bool names_address = status.error_code() == grpc::UNAUTHENTICATED;
    return {static_cast<absl::StatusCode>(status.error_code()),
            absl::StrCat(names_address ? address + ": " : "", status.error_message())};
  }

  const Endpoint endpoint_;
  std::unique_ptr<Line> line_;
  bool answered_ = false;
  size_t piece_bytes_ = kWholeUpdateBytes;
};

}  // namespace

std::unique_ptr<Connection> Connect(const Endpoint& endpoint) {
  return std::make_unique<RetryingConnection>(endpoint);
}

}  // namespace xworld
