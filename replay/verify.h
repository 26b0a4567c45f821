// Plays a replay again, and says whether it goes as recorded.

#ifndef XWORLD_REPLAY_VERIFY_H_
#define XWORLD_REPLAY_VERIFY_H_

#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "base/thread_pool.h"
#include "replay/format.h"

namespace xworld {

// The part of a verdict that takes no playing.
v1::Verdict Describe(const Replay& replay);

v1::Verdict Verify(const Replay& replay, bool with_timeline = false);

// Verifies a replay that was read, or gives the verdict on a file that was refused.
v1::Verdict Verify(const absl::StatusOr<Replay>& replay, bool with_timeline = false);

// The verdicts have no timelines. A terminal shows the progress.
v1::Verdicts VerifyFiles(std::span<const std::string> files, ThreadPool& pool);

// The frame that best shows how a player ended: after a fall, the last one shows only the sea.
int TellingFrame(const v1::Verdict& verdict, int player);

}  // namespace xworld

#endif  // XWORLD_REPLAY_VERIFY_H_
