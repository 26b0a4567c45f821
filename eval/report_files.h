// The files that finish a run's folder (docs/formats.md).

#ifndef XWORLD_EVAL_REPORT_FILES_H_
#define XWORLD_EVAL_REPORT_FILES_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "eval/page.h"
#include "eval/report.pb.h"

namespace xworld {

inline constexpr std::string_view kReportFile = "report.json";

// In the order in which to write them: a folder that has the last one is complete.
absl::StatusOr<v1::Files> ReportFiles(const v1::Report& report, const ReplaysOfRun& replays,
                                      ThreadPool& pool);

}  // namespace xworld

#endif  // XWORLD_EVAL_REPORT_FILES_H_
