// What a tournament's races say of its agents.

#ifndef XWORLD_EVAL_STATS_STANDINGS_H_
#define XWORLD_EVAL_STATS_STANDINGS_H_

#include "eval/run/checks.h"
#include "eval/tournament.pb.h"

namespace xworld {

// `races` are records that CheckRecords() accepts for the tournament's `plan`.
v1::Standings MakeStandings(const v1::Plan& plan, const Records& races);

}  // namespace xworld

#endif  // XWORLD_EVAL_STATS_STANDINGS_H_
