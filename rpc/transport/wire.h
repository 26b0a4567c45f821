// Turns messages into gRPC's buffers, without copying large fields.

#ifndef XWORLD_RPC_TRANSPORT_WIRE_H_
#define XWORLD_RPC_TRANSPORT_WIRE_H_

#include <deque>
#include <memory>

#include "google/protobuf/message.h"
#include "grpcpp/support/byte_buffer.h"
#include "rpc/service/answer.h"

namespace xworld {

// The buffer points into the message's large fields, and holds `owner` until it has been sent.
grpc::ByteBuffer ToBuffer(const google::protobuf::Message& message,
                          std::shared_ptr<const void> owner);

// A reply's large tensors follow it without being copied, in as many messages as they need.
std::deque<grpc::ByteBuffer> ToDetachedBuffers(const Reply& reply);

}  // namespace xworld

#endif  // XWORLD_RPC_TRANSPORT_WIRE_H_
