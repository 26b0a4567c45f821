// Measures how fast a batch steps games in mid-play (docs/performance.md).

#ifndef XWORLD_EVAL_SPEED_H_
#define XWORLD_EVAL_SPEED_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "env/batch.h"

namespace xworld {

// A stretch of `scripted`'s play. Replaying it keeps the driver's cost out of a measurement.
struct Workload {
  std::vector<uint64_t> seeds;
  std::vector<v1::GameState> start;
  std::vector<std::string> actions;  // For each step.
  int64_t frames = 0;                // Simulated in all; steps that end or reset have fewer.
  std::vector<double> final_scores;
};

// Plays until the games are well spread over their episodes, then records. `batch` must be in
// NEXT_STEP mode.
absl::StatusOr<Workload> RecordWorkload(Batch& batch);

// Replays the workload once, and returns the seconds that its steps took. Fails if `batch` does not
// arrive where the recording did.
absl::StatusOr<double> TimeWorkload(Batch& batch, const Workload& workload);

}  // namespace xworld

#endif  // XWORLD_EVAL_SPEED_H_
