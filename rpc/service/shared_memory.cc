#include "rpc/service/shared_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>

namespace xworld {

void Unmap::operator()(char* memory) const { munmap(memory, bytes); }

absl::StatusOr<SharedMemory> MapSharedMemory(int descriptor, size_t bytes) {
  void* memory = ftruncate(descriptor, static_cast<off_t>(bytes)) == 0
                     ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0)
                     : MAP_FAILED;
  if (memory == MAP_FAILED) return absl::ErrnoToStatus(errno, "cannot map the shared memory");
  madvise(memory, bytes, MADV_HUGEPAGE);
  return SharedMemory(static_cast<char*>(memory), {bytes});
}

}  // namespace xworld
