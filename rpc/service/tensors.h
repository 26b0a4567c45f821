// Moves a timestep's columns into messages and back, without copying them.

#ifndef XWORLD_RPC_SERVICE_TENSORS_H_
#define XWORLD_RPC_SERVICE_TENSORS_H_

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "base/thread_pool.h"
#include "env/batch/timestep.h"
#include "rpc/service.pb.h"

namespace xworld {

using Tensors = google::protobuf::RepeatedPtrField<v1::Tensor>;

// Returns frames of zstd, which can be joined to others.
std::string Compress(std::string_view bytes, ThreadPool& pool);

// With a `compressor`, its threads compress the pixels, which `from` then keeps.
void MoveToTensors(Timestep& from, Tensors& to, ThreadPool* compressor = nullptr);

// Gives the memory of tensors that have been sent back to the columns that need it.
void Reclaim(Tensors& from, Timestep& to);

// Fails unless the tensors hold `rows` rows of every column, uncompressed.
absl::Status MoveFromTensors(Tensors& from, int rows, Timestep& to);

}  // namespace xworld

#endif  // XWORLD_RPC_SERVICE_TENSORS_H_
