// Where the engine writes a batch's results: into what becomes the reply, or into shared memory.

#ifndef XWORLD_RPC_SERVICE_RESULT_BUFFERS_H_
#define XWORLD_RPC_SERVICE_RESULT_BUFFERS_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "base/thread_pool.h"
#include "env/batch/timestep.h"
#include "rpc/service.pb.h"

namespace xworld {

class ResultBuffers {
 public:
  // With a `compressor`, pixels in replies are compressed.
  ResultBuffers(const v1::Spec& spec, ThreadPool* compressor);

  // Sizes the open file, puts the shared buffers in it, and says how they lie there.
  absl::StatusOr<v1::SharedLayout> Share(int descriptor);

  // Buffer 0 becomes the reply, and the others are the shared ones.
  absl::StatusOr<Timestep*> Buffer(int32_t number);
  Timestep& finals() { return finals_; }
  bool compresses() const { return compressor_ != nullptr; }

  // Completes `results` from a buffer that has been written, and from any finals.
  void Send(int32_t number, v1::Results& results);

  // Takes back the memory of results that nobody will read again.
  void Reclaim(v1::Results& results);

 private:
  const v1::Spec& spec_;
  ThreadPool* compressor_;
  // A private server shares this with its owner. It has no name, so it cannot outlast them.
  std::shared_ptr<char> shared_;
  std::vector<Timestep> buffers_;
  Timestep finals_;
};

}  // namespace xworld

#endif  // XWORLD_RPC_SERVICE_RESULT_BUFFERS_H_
