// Measures how fast a batch steps games in mid-play (docs/performance.md).

#ifndef XWORLD_BENCH_WORKLOAD_H_
#define XWORLD_BENCH_WORKLOAD_H_

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "env/batch/engine.h"
#include "eval/workload.pb.h"

namespace xworld {

using v1::Workload;

// Plays until the games are well spread over their episodes, then records. `batch` must be in
// NEXT_STEP mode.
absl::StatusOr<Workload> RecordWorkload(Engine& batch, int frames_each);

// Replays the workload once, and returns the seconds that its steps took. Fails if `batch` does not
// arrive where the recording did.
absl::StatusOr<double> TimeWorkload(Batch& batch, const Workload& workload,
                                    absl::FunctionRef<void()> between_steps);

}  // namespace xworld

#endif  // XWORLD_BENCH_WORKLOAD_H_
