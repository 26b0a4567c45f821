// Plays a replay again, and says whether it goes as recorded.

#ifndef XWORLD_REPLAY_VERIFY_H_
#define XWORLD_REPLAY_VERIFY_H_

#include "absl/status/statusor.h"
#include "env/kernels.h"
#include "replay/format.h"

namespace xworld {

v1::Verdict Verify(const Replay& replay, Kernels kernels, bool with_timeline = false);

// The same, or the verdict on a file that was refused.
v1::Verdict Verify(const absl::StatusOr<Replay>& replay, Kernels kernels,
                   bool with_timeline = false);

}  // namespace xworld

#endif  // XWORLD_REPLAY_VERIFY_H_
