// An engine, with what it has taken of a server's quotas.

#ifndef XWORLD_RPC_HOST_HOSTED_ENGINE_H_
#define XWORLD_RPC_HOST_HOSTED_ENGINE_H_

#include <memory>

#include "absl/status/statusor.h"
#include "env/batch/engine.h"
#include "replay/recorder.h"
#include "rpc/host/host.h"

namespace xworld {

// Two rows are kept for a retry, one is being written and one is being sent.
inline constexpr int64_t kResultRowsPerGame = 4;

struct HostedEngine {
  // Refuses one for which the host has no room, before allocating it. The config is resolved.
  static absl::StatusOr<HostedEngine> Create(const EngineOptions& options, Host& host);

  Quota::Share games;
  Quota::Share memory;
  std::unique_ptr<Engine> engine;
};

struct HostedRecorder {
  // With 0 for `bytes`, the buffer has its default size.
  static absl::StatusOr<HostedRecorder> Start(Engine& engine, Games games, size_t bytes,
                                              Host& host);

  Quota::Share memory;
  std::unique_ptr<Recorder> recorder;
};

}  // namespace xworld

#endif  // XWORLD_RPC_HOST_HOSTED_ENGINE_H_
