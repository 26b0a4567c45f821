// The one reader of run folders (docs/formats.md). It never takes a part of a run for the whole.

#ifndef XWORLD_EVAL_RUN_RUN_FOLDER_H_
#define XWORLD_EVAL_RUN_RUN_FOLDER_H_

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/envelope.h"
#include "eval/run/checks.h"
#include "eval/run/file_source.h"
#include "eval/tournament.pb.h"

namespace xworld {

inline constexpr std::string_view kPlanFile = "plan.json";
inline constexpr std::string_view kReportFile = "report.json";
inline constexpr std::string_view kPageFile = "report.html";
inline constexpr std::string_view kSweepCsvFile = "sweep.csv";
inline constexpr std::string_view kScenariosCsvFile = "scenarios.csv";
inline constexpr std::string_view kUnfinishedFolder = "unfinished";
inline constexpr FileFormat kPlayedFormat = {"played episodes", "played", 0};
inline constexpr size_t kMaxPlanMebibytes = 1;
inline constexpr size_t kMaxReportMebibytes = 2000;

inline std::string_view CsvFile(bool tournament) {
  return tournament ? "races.csv" : "episodes.csv";
}

// Says where an episode's replay lies, within its run's folder.
std::string ReplayFile(std::string_view replay_folder, int episode);

// Refuses a plan that planning could not have made, and gives it the keys that it lacks.
absl::StatusOr<v1::Plan> ParsePlan(std::string_view json);

// It is NotFound if the folder has none.
absl::StatusOr<v1::Plan> ReadPlan(FileSource& files, const std::filesystem::path& folder);

// Whoever has the replays can leave the means unchecked, and name the record that is wrong.
enum class Means : uint8_t { kChecked, kUnchecked };

// Refuses a tournament.
absl::Status CheckIsEvaluation(const v1::Plan& plan, const std::filesystem::path& folder);

// Refuses a run that is not finished, a tournament, and a report that is not whole.
absl::StatusOr<v1::Report> ReadReport(FileSource& files, const std::filesystem::path& folder,
                                      Means means = Means::kChecked);

absl::StatusOr<v1::Standings> ReadStandings(FileSource& files, const std::filesystem::path& folder);

// Gives the records that a finished run's report has for each of the plan's lists. A tournament
// that keeps all its replays has none there.
absl::StatusOr<std::vector<Records>> ReadReportedRecords(FileSource& files,
                                                         const std::filesystem::path& folder,
                                                         const v1::Plan& plan,
                                                         Means means = Means::kChecked);

// It is false if either is missing or cut short.
bool HasWholePageAndCsv(FileSource& files, const std::filesystem::path& folder,
                        const v1::Plan& plan);

// What lies at or below a path, in the order of the paths. No link to a folder is followed.
struct Findings {
  // Damaged and unfinished runs are among these.
  std::vector<std::filesystem::path> runs;
  // Those that lie in no run's folder.
  std::vector<std::string> other_replays;
  // These folders have the plans of training runs. The second ones lack their report so far.
  std::vector<std::filesystem::path> trainings;
  std::vector<std::filesystem::path> unfinished_trainings;
};

absl::StatusOr<Findings> FindRuns(FileSource& files, const std::filesystem::path& path);

// Does what FindRuns() does, but refuses an unfinished training, and whatever FindIncomplete()
// finds.
absl::StatusOr<Findings> FindWholeRuns(FileSource& files, const std::filesystem::path& path);

// A folder whose runs are the parts of one job, but not all of them.
struct Incomplete {
  std::filesystem::path folder;
  // The presets that a suite has yet to play. It is an error if its parts have other agents, or if
  // a sweep has lost a point or scenarios one of theirs.
  absl::StatusOr<std::string> lacking;
};

// `runs` are those at or below `path`.
std::vector<Incomplete> FindIncomplete(FileSource& files, const std::filesystem::path& path,
                                       std::span<const std::filesystem::path> runs);

}  // namespace xworld

#endif  // XWORLD_EVAL_RUN_RUN_FOLDER_H_
