// The files that finish a run's folder (docs/formats.md).

#ifndef XWORLD_EVAL_REPORT_REPORT_FILES_H_
#define XWORLD_EVAL_REPORT_REPORT_FILES_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "eval/report.pb.h"
#include "eval/report/page.h"
#include "eval/run/run_folder.h"

namespace xworld {

inline constexpr std::string_view kCsvFile = "episodes.csv";

std::string EpisodesCsv(const v1::Report& report);

// In the order in which to write them: a folder that has the last one is complete.
absl::StatusOr<v1::Files> ReportFiles(const v1::Report& report, const ReplaysOfRun& replays,
                                      ThreadPool& pool);

// Writes them, with pictures of the typical and worst episodes that the folder has.
absl::Status FinishRun(const RunFolder& folder, const v1::Report& report, ThreadPool& pool);

absl::Status WriteFiles(const std::filesystem::path& folder, const v1::Files& files);

}  // namespace xworld

#endif  // XWORLD_EVAL_REPORT_REPORT_FILES_H_
