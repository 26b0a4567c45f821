// Checks records and reports that come from outside.

#ifndef XWORLD_EVAL_RUN_CHECKS_H_
#define XWORLD_EVAL_RUN_CHECKS_H_

#include "absl/status/status.h"
#include "eval/report.pb.h"

namespace xworld {

using Records = google::protobuf::RepeatedPtrField<v1::EpisodeRecord>;

// Refuses a record that is not that of this episode of the plan, played to its end.
absl::Status CheckRecord(const v1::EpisodeRecord& record, const v1::Plan& plan, int episode);

// Refuses records that are not those of all the plan's episodes.
absl::Status CheckRecords(const Records& records, const v1::Plan& plan);

// Refuses a replay with this description as this episode of the plan.
absl::Status CheckReplay(const v1::Verdict& replay, const v1::Plan& plan, int episode);

// Refuses a report that is newer than this release, or lacks any of its episodes or its means.
absl::Status CheckReport(const v1::Report& report);

// Refuses a report whose means are not those of its records.
absl::Status CheckMeans(const v1::Report& report);

// It is false for a run that an earlier release made or began.
inline bool HaveTotals(const Records& records) {
  return std::ranges::all_of(records, &v1::EpisodeRecord::has_totals);
}

}  // namespace xworld

#endif  // XWORLD_EVAL_RUN_CHECKS_H_
