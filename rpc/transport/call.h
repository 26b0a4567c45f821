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
  Call() { context.AsyncNotifyWhenDone(&open_); }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  // False once the client has sent its last, or has gone.
  bool Read(grpc::ByteBuffer& request);
  // Waits only for the reply before, so that the next is worked out while this one travels.
  bool Write(const grpc::ByteBuffer& reply);
  // Whether the client has cancelled the call or lost its line.
  bool Gone();
  // A call that has arrived must be finished.
  void Finish(const grpc::Status& status);
  // Finishes the call with this reply, and waits for nothing. Drop() must follow.
  void Answer(const grpc::ByteBuffer& reply);
  // Gives up whatever of that answer the client has not taken.
  void Drop();

  // gRPC fills these in when the call arrives.
  grpc::CompletionQueue queue;
  grpc::GenericServerContext context;
  grpc::GenericServerAsyncReaderWriter stream{&context};

 private:
  void Note(void* tag, bool ok);
  // Waits for one operation, and says whether all have succeeded.
  bool Await(const bool& under_way);

  // An operation's tag is the flag that says that it is under way.
  bool open_ = true;
  bool reading_ = false;
  bool writing_ = false;
  bool failed_ = false;
};

inline Call::~Call() {
  queue.Shutdown();
  void* tag;
  for (bool ok; queue.Next(&tag, &ok);) {
  }
}

inline void Call::Note(void* tag, bool ok) {
  *static_cast<bool*>(tag) = false;
  failed_ |= !ok;
}

inline bool Call::Await(const bool& under_way) {
  void* tag;
  for (bool ok; under_way && queue.Next(&tag, &ok);) Note(tag, ok);
  return !failed_;
}

inline bool Call::Gone() {
  void* tag;
  for (bool ok; queue.AsyncNext(&tag, &ok, gpr_time_0(GPR_CLOCK_MONOTONIC)) ==
                grpc::CompletionQueue::GOT_EVENT;) {
    Note(tag, ok);
  }
  return !open_;
}

inline bool Call::Read(grpc::ByteBuffer& request) {
  reading_ = true;
  stream.Read(&request, &reading_);
  return Await(reading_);
}

inline bool Call::Write(const grpc::ByteBuffer& reply) {
  if (!Await(writing_)) return false;
  writing_ = true;
  stream.Write(reply, &writing_);
  return true;
}

inline void Call::Finish(const grpc::Status& status) {
  Await(writing_);
  writing_ = true;
  stream.Finish(status, &writing_);
  Await(writing_);
  Await(open_);
}

inline void Call::Answer(const grpc::ByteBuffer& reply) {
  writing_ = true;
  stream.WriteAndFinish(reply, {}, grpc::Status::OK, &writing_);
}

inline void Call::Drop() {
  context.TryCancel();
  Await(writing_);
  Await(open_);
}

}  // namespace xworld

#endif  // XWORLD_RPC_TRANSPORT_CALL_H_
