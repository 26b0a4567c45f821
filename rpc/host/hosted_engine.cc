#include "rpc/host/hosted_engine.h"

#include <algorithm>

#include "base/status.h"
#include "env/batch/spec.h"

namespace xworld {

absl::StatusOr<HostedEngine> HostedEngine::Create(const EngineOptions& options, Host& host) {
  const int count = options.num_envs;
  const Holdings holdings = {.engines = 1,
                             .games = count,
                             .game_copies = std::min(count, kGamesDrawnAtOnce),
                             .result_rows = kResultRowsPerGame * count};
  const v1::Spec spec = MakeSpec(options.config, count, options.autoreset, options.all_players);
  HostedEngine hosted;
  XW_ASSIGN_OR_RETURN(hosted.games, host.games.Take(count));
  XW_ASSIGN_OR_RETURN(hosted.memory, host.Reserve(holdings, spec));
  XW_ASSIGN_OR_RETURN(hosted.engine, host.options.create_engine(options, host.pool));
  return hosted;
}

absl::StatusOr<HostedRecorder> HostedRecorder::Start(Engine& engine, Games games, size_t bytes,
                                                     Host& host) {
  const v1::Spec& spec = engine.spec();
  if (bytes == 0)
    bytes = DefaultRecordingBytes(spec.config(), games ? games->size() : spec.num_envs());
  XW_RETURN_IF_ERROR(CheckRecordingBytes(bytes));
  HostedRecorder hosted;
  XW_ASSIGN_OR_RETURN(hosted.memory, host.Reserve({.bytes = static_cast<int64_t>(bytes)}));
  XW_ASSIGN_OR_RETURN(hosted.recorder, Recorder::Start(engine, games, bytes));
  return hosted;
}

}  // namespace xworld
