#include "rpc/service/result_buffers.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>

#include "base/status.h"
#include "rpc/service/tensors.h"

namespace xworld {
namespace {

// These are for the calls in flight, and for results that the client still holds. One takes memory
// only once it has been used.
constexpr int kSharedBuffers = 6;

absl::StatusOr<std::shared_ptr<char>> MapSharedMemory(int descriptor, size_t bytes) {
  void* memory = ftruncate(descriptor, static_cast<off_t>(bytes)) == 0
                     ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0)
                     : MAP_FAILED;
  if (memory == MAP_FAILED) return absl::ErrnoToStatus(errno, "cannot map the shared memory");
  madvise(memory, bytes, MADV_HUGEPAGE);
  const auto unmap = [bytes](char* mapped) { munmap(mapped, bytes); };
  return std::shared_ptr<char>(static_cast<char*>(memory), unmap);
}

}  // namespace

ResultBuffers::ResultBuffers(const v1::Spec& spec, ThreadPool* compressor)
    : spec_(spec), compressor_(compressor), buffers_{Timestep(spec)}, finals_(spec) {}

absl::StatusOr<v1::SharedLayout> ResultBuffers::Share(int descriptor) {
  // Each has whole pages, so that the client can put private ones in their place.
  const size_t page = getpagesize();
  const size_t bytes = (buffers_[0].Borrow(nullptr, spec_.num_envs()) + page - 1) / page * page;
  XW_ASSIGN_OR_RETURN(shared_, MapSharedMemory(descriptor, kSharedBuffers * bytes));
  for (int i = 0; i < kSharedBuffers; ++i) {
    buffers_.emplace_back(spec_).Borrow(shared_.get() + i * bytes, spec_.num_envs());
  }
  v1::SharedLayout layout;
  layout.set_buffer_bytes(bytes);
  layout.set_buffers(kSharedBuffers);
  for (const Timestep::Column& column : buffers_[1].columns()) {
    if (column.row_bytes > 0) layout.add_offsets(column.data() - shared_.get());
  }
  return layout;
}

absl::StatusOr<Timestep*> ResultBuffers::Buffer(int32_t number) {
  XW_RETURN_IF_ERROR(CheckRange("shared_buffer", number, 0, static_cast<int>(buffers_.size()) - 1));
  finals_.Resize(0);  // A step that failed may have left some.
  return &buffers_[number];
}

void ResultBuffers::Send(int32_t number, v1::Results& results) {
  results.set_shared_buffer(number);
  if (number == 0) MoveToTensors(buffers_[0], *results.mutable_tensors(), compressor_);
  if (finals_.rows() == 0) return;
  MoveToTensors(finals_, *results.mutable_finals(), compressor_);
}

void ResultBuffers::Reclaim(v1::Results& results) {
  xworld::Reclaim(*results.mutable_tensors(), buffers_[0]);
  xworld::Reclaim(*results.mutable_finals(), finals_);
}

}  // namespace xworld
