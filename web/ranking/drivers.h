// What a replay must be to be ranked.

#ifndef XWORLD_WEB_RANKING_DRIVERS_H_
#define XWORLD_WEB_RANKING_DRIVERS_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "web/ranking.pb.h"

namespace xworld::web {

inline constexpr std::string_view kDriversBoards = "drivers/";

// Plays it again. Refuses one that is altered, staged, a race, or under no preset's rules.
absl::StatusOr<ranking::Entry> JudgeDrive(std::string_view file);

}  // namespace xworld::web

#endif  // XWORLD_WEB_RANKING_DRIVERS_H_
