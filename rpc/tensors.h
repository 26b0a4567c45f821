// Moves a timestep's columns into messages and back, without copying them.

#ifndef XWORLD_RPC_TENSORS_H_
#define XWORLD_RPC_TENSORS_H_

#include "absl/status/status.h"
#include "env/timestep.h"
#include "rpc/service.pb.h"

namespace xworld {

using Tensors = google::protobuf::RepeatedPtrField<v1::Tensor>;

void MoveToTensors(Timestep& from, Tensors& to);

// Fails unless the tensors hold `rows` rows of every column.
absl::Status MoveFromTensors(Tensors& from, int rows, Timestep& to);

}  // namespace xworld

#endif  // XWORLD_RPC_TENSORS_H_
