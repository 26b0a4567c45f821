// Checks records and reports that come from outside.

#ifndef XWORLD_EVAL_RUN_CHECKS_H_
#define XWORLD_EVAL_RUN_CHECKS_H_

#include "absl/status/status.h"
#include "eval/report.pb.h"

namespace xworld {

inline constexpr int kWorstEpisodes = 3;    // That a summary lists.
inline constexpr int kTypicalEpisodes = 5;  // One for each ending of a solo game.

absl::Status CheckRecords(const google::protobuf::RepeatedPtrField<v1::EpisodeRecord>& records,
                          int episodes);

// Refuses a report from outside that is newer than this release, or lacks its episodes.
absl::Status CheckReport(const v1::Report& report);

}  // namespace xworld

#endif  // XWORLD_EVAL_RUN_CHECKS_H_
