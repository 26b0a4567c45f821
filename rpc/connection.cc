#include "rpc/connection.h"

#include <memory>
#include <string>

#include "absl/strings/str_cat.h"
#include "grpcpp/grpcpp.h"
#include "rpc/address.h"
#include "rpc/service.grpc.pb.h"

namespace xworld {
namespace {

using Stub = v1::Environment::Stub;

std::unique_ptr<Stub> MakeStub(const std::string& address) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, IsLocal(address) ? 0 : 1);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  // Despite its name, this is how long an attempt to connect may take.
  arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, 5000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 30'000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  return v1::Environment::NewStub(
      grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments));
}

absl::Status TransportError(const std::string& address, const grpc::Status& status) {
  if (status.error_code() == grpc::UNIMPLEMENTED) {
    return absl::UnimplementedError(absl::StrCat(address, " is not an XWorld server"));
  }
  return absl::UnavailableError(absl::StrCat("no answer from an XWorld server at ", address, ": ",
                                             status.ok() ? "it hung up" : status.error_message()));
}

class StreamConnection final : public Connection {
 public:
  explicit StreamConnection(const std::string& address)
      : address_(address), stub_(MakeStub(address)), stream_(stub_->Stream(&context_)) {}

  ~StreamConnection() override {
    context_.TryCancel();
    if (failure_.ok()) stream_->Finish();
  }

  absl::StatusOr<v1::Response> Call(const v1::Request& request) override {
    v1::Response response;
    if (failure_.ok() && !(stream_->Write(request) && stream_->Read(&response))) {
      failure_ = TransportError(address_, stream_->Finish());
    }
    if (!failure_.ok()) return failure_;
    if (!response.has_refusal()) return response;
    const int code = response.refusal().code();
    return absl::Status(
        code == 0 ? absl::StatusCode::kUnknown : static_cast<absl::StatusCode>(code),
        response.refusal().message());
  }

 private:
  std::string address_;
  std::unique_ptr<Stub> stub_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientReaderWriter<v1::Request, v1::Response>> stream_;
  absl::Status failure_;
};

class UnaryConnection final : public Connection {
 public:
  explicit UnaryConnection(const std::string& address)
      : address_(address), stub_(MakeStub(address)) {}

  absl::StatusOr<v1::Response> Call(const v1::Request& request) override {
    v1::Response response;
    const grpc::Status status = Dispatch(request, response);
    if (status.ok()) return response;
    if (status.error_code() == grpc::UNAVAILABLE || status.error_code() == grpc::UNIMPLEMENTED) {
      return TransportError(address_, status);
    }
    return absl::Status(static_cast<absl::StatusCode>(status.error_code()), status.error_message());
  }

 private:
  grpc::Status Dispatch(const v1::Request& in, v1::Response& out) {
    grpc::ClientContext context;
    switch (in.call_case()) {
      case v1::Request::kCreate:
        return stub_->Create(&context, in.create(), out.mutable_created());
      case v1::Request::kReset:
        return stub_->Reset(&context, in.reset(), out.mutable_results());
      case v1::Request::kStep:
        return stub_->Step(&context, in.step(), out.mutable_results());
      case v1::Request::kObserve:
        return stub_->Observe(&context, in.observe(), out.mutable_results());
      case v1::Request::kGetState:
        return stub_->GetState(&context, in.get_state(), out.mutable_states());
      case v1::Request::kSetState:
        return stub_->SetState(&context, in.set_state(), out.mutable_done());
      case v1::Request::kFork:
        return stub_->Fork(&context, in.fork(), out.mutable_done());
      case v1::Request::kConfigure:
        return stub_->Configure(&context, in.configure(), out.mutable_done());
      case v1::Request::kRender:
        return stub_->Render(&context, in.render(), out.mutable_pictures());
      case v1::Request::kAdvise:
        return stub_->Advise(&context, in.advise(), out.mutable_advice());
      case v1::Request::kClose:
        return stub_->Close(&context, in.close(), out.mutable_done());
      case v1::Request::CALL_NOT_SET:
        break;
    }
    return {grpc::INVALID_ARGUMENT, "the request holds no call"};
  }

  std::string address_;
  std::unique_ptr<Stub> stub_;
};

}  // namespace

std::unique_ptr<Connection> Connect(const std::string& address, Transport transport) {
  if (transport == Transport::kUnary) return std::make_unique<UnaryConnection>(address);
  return std::make_unique<StreamConnection>(address);
}

}  // namespace xworld
