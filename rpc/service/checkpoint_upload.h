// Loads a checkpoint into a batch, from one call or from pieces in consecutive calls.

#ifndef XWORLD_RPC_SERVICE_CHECKPOINT_UPLOAD_H_
#define XWORLD_RPC_SERVICE_CHECKPOINT_UPLOAD_H_

#include <optional>
#include <string>

#include "rpc/host/host.h"
#include "rpc/service.pb.h"

namespace xworld {

class CheckpointUpload {
 public:
  absl::Status Load(const v1::LoadCheckpointRequest& call, Engine& engine, Host& host);

  // Drops the pieces so far.
  void Abort() { upload_.reset(); }

 private:
  struct Upload {
    std::string file;
    uint64_t bytes;
    Quota::Share memory;
  };

  std::optional<Upload> upload_;
};

}  // namespace xworld

#endif  // XWORLD_RPC_SERVICE_CHECKPOINT_UPLOAD_H_
