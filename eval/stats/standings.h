// What a tournament's races say of its agents.

#ifndef XWORLD_EVAL_STATS_STANDINGS_H_
#define XWORLD_EVAL_STATS_STANDINGS_H_

#include "absl/status/statusor.h"
#include "eval/tournament.pb.h"

namespace xworld {

using Records = google::protobuf::RepeatedPtrField<v1::EpisodeRecord>;

// Refuses a plan that is no tournament's, and records that are not of its races.
absl::StatusOr<v1::Standings> MakeStandings(const v1::Plan& plan, const Records& races);

}  // namespace xworld

#endif  // XWORLD_EVAL_STATS_STANDINGS_H_
