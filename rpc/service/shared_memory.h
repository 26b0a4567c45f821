// Memory that a private server shares with its owner. It has no name, so it cannot outlast them.

#ifndef XWORLD_RPC_SERVICE_SHARED_MEMORY_H_
#define XWORLD_RPC_SERVICE_SHARED_MEMORY_H_

#include <cstddef>
#include <memory>

#include "absl/status/statusor.h"

namespace xworld {

struct Unmap {
  void operator()(char* memory) const;
  size_t bytes;
};
using SharedMemory = std::unique_ptr<char, Unmap>;

// Gives the open file its size, and maps it.
absl::StatusOr<SharedMemory> MapSharedMemory(int descriptor, size_t bytes);

}  // namespace xworld

#endif  // XWORLD_RPC_SERVICE_SHARED_MEMORY_H_
