// Who drives whom in a tournament.

#ifndef XWORLD_EVAL_RUN_SEATING_H_
#define XWORLD_EVAL_RUN_SEATING_H_

#include <cstdint>
#include <vector>

#include "eval/report.pb.h"

namespace xworld {

// For each race of a plan that MakeTournament() made, the index of each player's agent. Each seed
// has one field, which moves on by one player from race to race, and so through the whole grid. No
// agent is in more fields than another by more than one, and those that have met least meet next.
std::vector<int32_t> Seating(const v1::Plan& plan);

}  // namespace xworld

#endif  // XWORLD_EVAL_RUN_SEATING_H_
