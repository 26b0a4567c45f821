// Times one workload along several paths, from the reference to the service.

#ifndef XWORLD_BENCH_PATHS_H_
#define XWORLD_BENCH_PATHS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "bench/workload.h"
#include "configs/config.h"

namespace xworld {

struct Trial {
  std::vector<std::string> paths = {"reference", "engine", "grpc"};
  int num_envs = 4096;
  int threads = 1;
  int frames = 512;
  int repeats = 5;
};

struct PathSpeed {
  double frames_per_second;
  double steps_per_second;
  std::string renderer;  // This names what drew any pixel observations.
};

absl::StatusOr<Workload> WorkloadOf(const Trial& trial, const Config& config);

// The median of each path.
absl::StatusOr<std::vector<PathSpeed>> TimePaths(const Trial& trial, const Config& config);

}  // namespace xworld

#endif  // XWORLD_BENCH_PATHS_H_
