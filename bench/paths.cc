#include "bench/paths.h"

#include <algorithm>
#include <memory>

#include "base/progress.h"
#include "base/secret.h"
#include "base/status.h"
#include "env/batch/engine.h"
#include "render/observation/renderer.h"
#include "replay/recorder.h"
#include "rpc/client/remote_batch.h"
#include "rpc/transport/server.h"

namespace xworld {
namespace {

// A way to play games. Each part uses those before it.
struct Path {
  std::unique_ptr<ThreadPool> pool;
  std::unique_ptr<Server> server;
  std::unique_ptr<Batch> batch;
  std::unique_ptr<Recorder> recorder;
  std::vector<double> seconds;
};

EngineOptions OptionsFor(const Config& config, int games) {
  return {.config = config, .num_envs = games, .all_players = Players(config) > 1};
}

absl::StatusOr<Path> OpenPath(const std::string& name, const Config& config, int games,
                              int threads) {
  Path path;
  if (name == "grpc") {
    const std::string token = NewSecret();  // Other users of the machine can reach its port.
    XW_ASSIGN_OR_RETURN(path.server,
                        Server::Start(kAnyLocalPort, {.threads = threads}, {.token = token}));
    XW_ASSIGN_OR_RETURN(
        path.batch,
        RemoteBatch::Create(Connect({.address = path.server->address(), .token = token}), config,
                            games));
    return path;
  }
  EngineOptions options = OptionsFor(config, games);
  if (name == "reference") {
    options.kernels = ReferenceKernels();
  } else if (name != "engine" && name != "recording") {
    return Invalid("unknown path '", name,
                   "'; the paths are reference, engine, recording and grpc");
  }
  path.pool = std::make_unique<ThreadPool>(threads);
  XW_ASSIGN_OR_RETURN(std::unique_ptr<Engine> engine, render::CreateEngine(options, *path.pool));
  if (name == "recording") {
    XW_ASSIGN_OR_RETURN(path.recorder,
                        Recorder::Start(*engine, kAllGames, DefaultRecordingBytes(config, games)));
  }
  path.batch = std::move(engine);
  return path;
}

}  // namespace

absl::StatusOr<Workload> WorkloadOf(const Trial& trial, const Config& config) {
  ThreadPool pool(AvailableCores());
  XW_ASSIGN_OR_RETURN(const std::unique_ptr<Engine> engine,
                      Engine::Create(OptionsFor(ReadAs(config), trial.num_envs), pool));
  return RecordWorkload(*engine, trial.frames);
}

absl::StatusOr<std::vector<PathSpeed>> TimePaths(const Trial& trial, const Config& config) {
  std::vector<Path> paths;
  for (const std::string& name : trial.paths) {
    XW_ASSIGN_OR_RETURN(paths.emplace_back(),
                        OpenPath(name, config, trial.num_envs, trial.threads));
  }
  Progress progress("measuring", trial.repeats + 1);
  XW_ASSIGN_OR_RETURN(const Workload workload, WorkloadOf(trial, config));
  // The paths take turns, so that a change in the machine's load falls on all of them.
  for (int repeat = 0; repeat < trial.repeats; ++repeat) {
    progress.Show(repeat + 1);
    for (Path& path : paths) {
      const auto fetch = [&path] {
        if (path.recorder) path.recorder->Fetch(SIZE_MAX);
      };
      XW_ASSIGN_OR_RETURN(path.seconds.emplace_back(), TimeWorkload(*path.batch, workload, fetch));
    }
  }
  std::vector<PathSpeed> speeds;
  for (Path& path : paths) {
    std::ranges::sort(path.seconds);
    const double median = path.seconds[trial.repeats / 2];
    speeds.push_back({static_cast<double>(workload.frames()) / median,
                      static_cast<double>(workload.steps()) / median,
                      path.batch->spec().pixels().renderer()});
  }
  return speeds;
}

}  // namespace xworld
