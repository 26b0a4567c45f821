// A report as one HTML page that needs no other file, and runs no script.

#ifndef XWORLD_EVAL_REPORT_PAGE_H_
#define XWORLD_EVAL_REPORT_PAGE_H_

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "base/thread_pool.h"
#include "eval/report.pb.h"
#include "replay/format.h"

namespace xworld {

// By the numbers of the agent and of its episode.
using ReplaysOfRun = std::map<std::pair<int, int>, Replay>;

// Shows the last moments of those of each agent's typical and worst episodes that `replays` has.
absl::StatusOr<std::string> ReportPage(const v1::Report& report, const ReplaysOfRun& replays,
                                       ThreadPool& pool);

}  // namespace xworld

#endif  // XWORLD_EVAL_REPORT_PAGE_H_
