// Gathers a checkpoint's file, from one call or from pieces in consecutive calls.

#ifndef XWORLD_RPC_SERVICE_CHECKPOINT_UPLOAD_H_
#define XWORLD_RPC_SERVICE_CHECKPOINT_UPLOAD_H_

#include <optional>
#include <string>

#include "rpc/host/host.h"
#include "rpc/service.pb.h"

namespace xworld {

class CheckpointUpload {
 public:
  // Calls `load` once the file is whole.
  absl::Status Add(const v1::LoadCheckpointRequest& call, const v1::Spec& spec, Host& host,
                   absl::FunctionRef<absl::Status(std::string_view)> load);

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
