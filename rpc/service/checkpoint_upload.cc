#include "rpc/service/checkpoint_upload.h"

#include "agents/agent.h"
#include "base/status.h"
#include "env/batch/checkpoint.h"

namespace xworld {
namespace {

// A player can have two opponents' files, and three agents' memories before and after a step.
uint64_t MaxFileBytes(const v1::Spec& spec) {
  constexpr uint64_t kMaxMemoriesBytes = 64 << 20;
  const int players = Players(spec.config());
  const uint64_t agents = players * kMaxMemoriesBytes + (kMaxAgentMebibytes << 21) * (players - 1);
  return (spec.num_envs() + 1) * (MaxSavedGameBytes(spec.config()) + agents);
}

}  // namespace

absl::Status CheckpointUpload::Add(const v1::LoadCheckpointRequest& call, const v1::Spec& spec,
                                   Host& host,
                                   absl::FunctionRef<absl::Status(std::string_view)> load) {
  std::optional<Upload> upload = std::exchange(upload_, std::nullopt);
  if (call.file_bytes() == 0) return load(call.file());
  if (call.offset() == 0) {
    if (call.file_bytes() > MaxFileBytes(spec)) {
      return Invalid("the file is too large for a checkpoint of ", spec.num_envs(), " games");
    }
    upload = {.bytes = call.file_bytes()};
    XW_ASSIGN_OR_RETURN(upload->memory,
                        host.Reserve({.bytes = static_cast<int64_t>(upload->bytes)}));
    upload->file.reserve(upload->bytes);
  }
  if (!upload || upload->bytes != call.file_bytes() || upload->file.size() != call.offset() ||
      call.file().size() > upload->bytes - call.offset()) {
    return Invalid(
        "this piece of a checkpoint does not follow the last; start again from offset 0");
  }
  upload->file += call.file();
  if (upload->file.size() == upload->bytes) return load(upload->file);
  upload_ = std::move(upload);
  return absl::OkStatus();
}

}  // namespace xworld
