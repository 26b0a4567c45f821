// xworld bench

#include <algorithm>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "cli/bench.pb.h"
#include "cli/command.h"
#include "cli/media/progress.h"
#include "cli/output.h"
#include "configs/loader.h"
#include "configs/status.h"
#include "env/dispatch.h"
#include "env/engine.h"
#include "eval/speed.h"
#include "eval/tables.h"
#include "render/renderer.h"
#include "replay/recorder.h"
#include "rpc/credentials.h"
#include "rpc/remote_batch.h"
#include "rpc/server.h"

namespace xworld::cli {
namespace {

struct Options {
  std::vector<std::string> paths = {"reference", "engine", "grpc"};
  std::string config = "normal";
  int frame_skip = 0;
  int num_envs = 4096;
  int threads = 1;
  int frames = 512;
  int repeats = 5;
  bool json = false;
  bool workload = false;  // Only print the workload, for tools/benchmark.
};

// A way to play games. Each part uses those before it.
struct Path {
  std::unique_ptr<ThreadPool> pool;
  std::unique_ptr<Server> server;
  std::unique_ptr<Batch> batch;
  std::unique_ptr<Recorder> recorder;
  std::vector<double> seconds;
};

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
  EngineOptions options = {.config = config, .num_envs = games};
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

absl::StatusOr<Workload> Record(const Config& config, const Options& options) {
  XW_ASSIGN_OR_RETURN(const Path path, OpenPath("engine", WithoutPixels(config), options.num_envs,
                                                AvailableCores()));
  return RecordWorkload(*path.batch, options.frames);
}

absl::StatusOr<v1::Benchmark> Measure(const Options& options, const Config& config) {
  std::vector<Path> paths;
  for (const std::string& name : options.paths) {
    XW_ASSIGN_OR_RETURN(paths.emplace_back(),
                        OpenPath(name, config, options.num_envs, options.threads));
  }
  Progress progress("measuring", options.repeats + 1);
  XW_ASSIGN_OR_RETURN(const Workload workload, Record(config, options));
  // The paths take turns, so that a change in the machine's load falls on all of them.
  for (int repeat = 0; repeat < options.repeats; ++repeat) {
    progress.Show(repeat + 1);
    for (Path& path : paths) {
      const auto fetch = [&path] {
        if (path.recorder) path.recorder->Fetch(SIZE_MAX);
      };
      XW_ASSIGN_OR_RETURN(path.seconds.emplace_back(), TimeWorkload(*path.batch, workload, fetch));
    }
  }

  v1::Benchmark benchmark;
  benchmark.set_num_envs(options.num_envs);
  *benchmark.mutable_config() = config;
  benchmark.set_simd_target(ChosenKernels()->name);
  for (size_t i = 0; i < paths.size(); ++i) {
    std::ranges::sort(paths[i].seconds);
    const double median = paths[i].seconds[options.repeats / 2];
    v1::Benchmark::Row& row = *benchmark.add_rows();
    row.set_path(options.paths[i]);
    row.set_renderer(paths[i].batch->spec().pixels().renderer());
    row.set_threads(options.threads);
    row.set_frames_per_second(static_cast<double>(workload.frames()) / median);
    row.set_steps_per_second(static_cast<double>(workload.actions_size()) * options.num_envs /
                             median);
  }
  return benchmark;
}

void PrintBenchmark(const v1::Benchmark& benchmark, const Options& options) {
  std::cout << absl::StrFormat("%s games of %s in mid-play, frame skip %d, on %s\n\n",
                               Grouped(benchmark.num_envs()), options.config,
                               benchmark.config().frame_skip(), benchmark.simd_target());
  Table rows = {{"path", "threads", "frames/s", "steps/s", "ratio"}};
  for (const v1::Benchmark::Row& row : benchmark.rows()) {
    rows.push_back(
        {row.path(), Grouped(row.threads()), Grouped(row.frames_per_second()),
         Grouped(row.steps_per_second()),
         absl::StrFormat("%.2f", row.steps_per_second() / benchmark.rows(0).steps_per_second())});
  }
  std::cout << AsText(rows);
  if (const std::string& renderer = benchmark.rows(0).renderer(); !renderer.empty()) {
    std::cout << "\nEach step draws one picture, by " << renderer << "\n";
  }
}

absl::Status Bench(const Options& options) {
  if (options.paths.empty()) return Invalid("--path names nothing to measure");
  XW_ASSIGN_OR_RETURN(Config config, LoadConfig(options.config));
  if (options.frame_skip > 0) config.set_frame_skip(options.frame_skip);
  if (options.workload) {
    XW_ASSIGN_OR_RETURN(const Workload workload, Record(config, options));
    workload.SerializeToOstream(&std::cout);
    return absl::OkStatus();
  }
  XW_ASSIGN_OR_RETURN(const v1::Benchmark benchmark, Measure(options, config));
  options.json ? PrintJson(benchmark) : PrintBenchmark(benchmark, options);
  return absl::OkStatus();
}

}  // namespace

Run DefineBench(Flags& flags) {
  const auto options = std::make_shared<Options>();
  flags.Add({"--path", "NAME[,NAME]", "What to measure; there is also recording"}, options->paths);
  flags.AddConfig(options->config);
  flags.Add({"--frame-skip", "N", "Overrides the config's"}, options->frame_skip, 1, kMaxFrameSkip);
  flags.Add({"--num-envs", "N", "Games in the batch"}, options->num_envs, 1, kMaxBatchGames);
  flags.Add({"--threads", "N", "Threads that step the batch"}, options->threads, 1, kMaxThreads);
  flags.Add({"--frames", "N", "Frames of each game in one timing"}, options->frames, 1, 100'000);
  flags.Add({"--repeats", "N", "Timings of each path; the median counts"}, options->repeats, 1,
            1000);
  flags.AddJson(options->json);
  flags.Add({"--workload", "", ""}, options->workload);
  return [options] { return Bench(*options); };
}

}  // namespace xworld::cli
