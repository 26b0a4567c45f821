#include "rpc/service/checkpoint_upload.h"

#include "base/status.h"
#include "env/batch/checkpoint.h"

namespace xworld {

absl::Status CheckpointUpload::Load(const v1::LoadCheckpointRequest& call, Engine& engine,
                                    Host& host) {
  const v1::Spec& spec = engine.spec();
  std::optional<Upload> upload = std::exchange(upload_, std::nullopt);
  if (call.file_bytes() != 0) {
    if (call.offset() == 0) {
      if (call.file_bytes() >
          static_cast<uint64_t>(spec.num_envs() + 1) * MaxSavedGameBytes(spec.config())) {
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
    if (upload->file.size() < upload->bytes) {
      upload_ = std::move(upload);
      return absl::OkStatus();
    }
  }
  XW_ASSIGN_OR_RETURN(const Quota::Share copies, host.Reserve({.game_copies = spec.num_envs(),
                                                               .bytes = std::ssize(call.file())}));
  return LoadCheckpoint(upload && call.file_bytes() != 0 ? upload->file : call.file(), engine);
}

}  // namespace xworld
