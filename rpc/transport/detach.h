// Takes the large tensors out of a response, so that a client can read each straight into an array.
// Results.detached_bytes in rpc/service.proto describes it.

#ifndef XWORLD_RPC_TRANSPORT_DETACH_H_
#define XWORLD_RPC_TRANSPORT_DETACH_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rpc/service.pb.h"

namespace xworld {

struct Detached {
  v1::Response head;
  std::vector<std::string_view> tensors;  // They point into the whole response.
};

// Returns nothing if the response has no large tensor.
std::optional<Detached> Detach(const v1::Response& whole);

// Serialises a response after its length, which takes four little-endian bytes.
std::string WithLength(const v1::Response& response);

}  // namespace xworld

#endif  // XWORLD_RPC_TRANSPORT_DETACH_H_
