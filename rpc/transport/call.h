// One gRPC call on a server, for a thread of its own to read and answer. Requests come as bytes,
// since a generated handler would parse one before its token or its size could be checked.

#ifndef XWORLD_RPC_TRANSPORT_CALL_H_
#define XWORLD_RPC_TRANSPORT_CALL_H_

#include <atomic>
#include <deque>
#include <system_error>
#include <thread>
#include <utility>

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

  // Returns false once the client has sent its last, or has gone.
  bool Read(grpc::ByteBuffer& request);
  // Waits only for the reply before, so that the next is worked out while this one travels. A
  // reply may be several messages.
  bool Write(std::deque<grpc::ByteBuffer> reply);
  // Says whether the client has cancelled the call or lost its line.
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
  bool Await(const std::atomic<bool>& under_way);
  void WriteNext();

  // An operation's tag is the flag that says that it is under way.
  std::atomic<bool> open_ = true;
  std::atomic<bool> reading_ = false;
  std::atomic<bool> writing_ = false;
  bool failed_ = false;
  std::deque<grpc::ByteBuffer> unsent_;
  // If the next request comes before a reply's last message has left, this thread takes over the
  // queue and the members above until then.
  std::jthread sender_;
  std::atomic<bool> sending_ = false;
};

inline Call::~Call() {
  queue.Shutdown();
  void* tag;
  for (bool ok; queue.Next(&tag, &ok);) {
  }
}

inline void Call::Note(void* tag, bool ok) {
  *static_cast<std::atomic<bool>*>(tag) = false;
  failed_ |= !ok;
  if (tag == &writing_) ok ? WriteNext() : unsent_.clear();
}

inline void Call::WriteNext() {
  if (unsent_.empty()) return;
  writing_ = true;
  stream.Write(unsent_.front(), &writing_);
  unsent_.pop_front();
}

inline bool Call::Await(const std::atomic<bool>& under_way) {
  void* tag;
  for (bool ok; under_way && queue.Next(&tag, &ok);) Note(tag, ok);
  return !failed_;
}

inline bool Call::Gone() {
  void* tag;
  for (bool ok; !sending_ && queue.AsyncNext(&tag, &ok, gpr_time_0(GPR_CLOCK_MONOTONIC)) ==
                                 grpc::CompletionQueue::GOT_EVENT;) {
    Note(tag, ok);
  }
  return !open_;
}

inline bool Call::Read(grpc::ByteBuffer& request) {
  reading_ = true;
  stream.Read(&request, &reading_);
  if (!Await(reading_)) return false;
  if (unsent_.empty()) return true;
  sending_ = true;
  try {
    sender_ = std::jthread([this] {
      Await(writing_);
      sending_ = false;
    });
  } catch (const std::system_error&) {
    sending_ = false;  // The rest then leaves before the next reply.
  }
  return true;
}

inline bool Call::Write(std::deque<grpc::ByteBuffer> reply) {
  sender_ = {};
  if (!Await(writing_)) return false;
  unsent_ = std::move(reply);
  WriteNext();
  return true;
}

inline void Call::Finish(const grpc::Status& status) {
  sender_ = {};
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
