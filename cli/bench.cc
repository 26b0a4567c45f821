// xworld bench

#include <unistd.h>

#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "base/status.h"
#include "base/table.h"
#include "bench/paths.h"
#include "cli/bench.pb.h"
#include "cli/command.h"
#include "cli/output.h"
#include "configs/loader.h"
#include "env/batch/engine.h"
#include "env/simd/dispatch.h"

namespace xworld::cli {
namespace {

struct Options : Trial {
  std::string config = "normal";
  int frame_skip = 0;
  bool json = false;
  bool workload = false;  // Only print the workload, for tools/benchmark.
};

absl::StatusOr<v1::Benchmark> Measure(const Options& options, const Config& config) {
  XW_ASSIGN_OR_RETURN(const std::vector<PathSpeed> speeds, TimePaths(options, config));
  v1::Benchmark benchmark;
  benchmark.set_num_envs(options.num_envs);
  *benchmark.mutable_config() = config;
  benchmark.set_simd_target(ChosenKernels()->name);
  for (size_t i = 0; i < speeds.size(); ++i) {
    v1::Benchmark::Row& row = *benchmark.add_rows();
    row.set_path(options.paths[i]);
    row.set_renderer(speeds[i].renderer);
    row.set_threads(options.threads);
    row.set_frames_per_second(speeds[i].frames_per_second);
    row.set_steps_per_second(speeds[i].steps_per_second);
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
    XW_ASSIGN_OR_RETURN(const Workload workload, WorkloadOf(options, config));
    workload.SerializeToFileDescriptor(STDOUT_FILENO);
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
