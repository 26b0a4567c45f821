// A replay in a notebook's cell.

#ifndef XWORLD_EVAL_REPORT_REPLAY_CELL_H_
#define XWORLD_EVAL_REPORT_REPLAY_CELL_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "replay/replay.pb.h"

namespace xworld {

// Where scripts run, `page` takes the place of the HTML of `pictures` once it is scrolled into
// view. Without a page, a note says why there is none.
std::string ReplayCell(std::string_view title, const v1::EpisodeRecord& outcome,
                       std::string_view pictures, const absl::StatusOr<std::string>& page);

}  // namespace xworld

#endif  // XWORLD_EVAL_REPORT_REPLAY_CELL_H_
