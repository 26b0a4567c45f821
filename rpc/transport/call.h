// One gRPC call on a server, for a thread of its own to read and answer. Requests come as bytes,
// since a generated handler would parse one before its token or its size could be checked.

#ifndef XWORLD_RPC_TRANSPORT_CALL_H_
#define XWORLD_RPC_TRANSPORT_CALL_H_

#include "grpcpp/completion_queue.h"
#include "grpcpp/generic/async_generic_service.h"

namespace xworld {

// On the wire a unary call is a stream of one message each way, and is served as one.
class Call {
 public:
  Call() { context.AsyncNotifyWhenDone(&over_); }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  // False once the client has sent its last, or has gone.
  bool Read(grpc::ByteBuffer& request);
  bool Write(const grpc::ByteBuffer& reply);
  // Whether the client has cancelled the call or lost its line. Not during another operation.
  bool Gone();
  // A call that has arrived must be finished.
  void Finish(const grpc::Status& status);

  // gRPC fills these in when the call arrives.
  grpc::CompletionQueue queue;
  grpc::GenericServerContext context;
  grpc::GenericServerAsyncReaderWriter stream{&context};

 private:
  // Waits for the operation under way, and says whether it succeeded.
  bool Await();

  bool over_ = false;
};

inline Call::~Call() {
  queue.Shutdown();
  void* tag;
  for (bool ok; queue.Next(&tag, &ok);) {
  }
}

inline bool Call::Await() {
  void* tag;
  bool ok = false;
  while (queue.Next(&tag, &ok) && tag == &over_) over_ = true;
  return ok;
}

inline bool Call::Gone() {
  void* tag;
  bool ok;
  over_ = over_ || queue.AsyncNext(&tag, &ok, gpr_time_0(GPR_CLOCK_MONOTONIC)) ==
                       grpc::CompletionQueue::GOT_EVENT;
  return over_;
}

inline bool Call::Read(grpc::ByteBuffer& request) {
  stream.Read(&request, &stream);
  return Await();
}

inline bool Call::Write(const grpc::ByteBuffer& reply) {
  stream.Write(reply, &stream);
  return Await();
}

inline void Call::Finish(const grpc::Status& status) {
  stream.Finish(status, &stream);
  Await();
  void* tag;
  if (bool ok; !over_) queue.Next(&tag, &ok);
}

}  // namespace xworld

#endif  // XWORLD_RPC_TRANSPORT_CALL_H_
