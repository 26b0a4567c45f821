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
  XW_ASSIGN_OR_RETURN(const Engine::Slots slots, engine.Select(games));
  Config longest = engine.spec().config();  // A slot may have been given longer episodes since.
  for (const int32_t slot : slots) {
    const int32_t frames = engine.slot(slot).recipe.lowest.max_frames;
    longest.set_max_frames(std::max(longest.max_frames(), frames));
  }
  if (bytes == 0) bytes = DefaultRecordingBytes(longest, slots.size());
  XW_RETURN_IF_ERROR(CheckRecordingBytes(bytes));
  HostedRecorder hosted;
  XW_ASSIGN_OR_RETURN(hosted.memory, host.Reserve({.bytes = static_cast<int64_t>(bytes)}));
  XW_ASSIGN_OR_RETURN(hosted.recorder, Recorder::Start(engine, games, bytes));
  return hosted;
}

}  // namespace xworld
