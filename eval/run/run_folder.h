// The folder that `xworld eval --out` writes (docs/formats.md). Each episode's replay is stored as
// it finishes, and holds its outcome, so the replays are also what an interrupted run resumes from.

#ifndef XWORLD_EVAL_RUN_RUN_FOLDER_H_
#define XWORLD_EVAL_RUN_RUN_FOLDER_H_

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/file.h"
#include "eval/report.pb.h"

namespace xworld {

inline constexpr std::string_view kPlanFile = "plan.json";
inline constexpr std::string_view kReportFile = "report.json";

// The run folders at or below `path`, in order.
std::vector<std::filesystem::path> FindRuns(const std::filesystem::path& path);

// Refuses a folder that holds anything.
absl::Status CheckUnused(const std::filesystem::path& folder);

class RunFolder {
 public:
  // Makes the folder. One that holds anything is refused, unless `resume` is set and its plan is
  // `plan`. So is one that another run has open.
  static absl::StatusOr<RunFolder> Open(const std::filesystem::path& path, const v1::Plan& plan,
                                        bool resume);

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path ReplayPath(int agent, int episode) const;

  bool Finished() const;

  // How an episode went, if its replay is here and whole.
  std::optional<v1::EpisodeRecord> Stored(int agent, int episode) const;

  absl::Status Store(int agent, int episode, std::string_view replay) const;

 private:
  RunFolder(std::filesystem::path path, v1::Plan plan, FolderLock lock);

  std::filesystem::path path_;
  v1::Plan plan_;
  FolderLock lock_;
};

absl::StatusOr<v1::Report> ReadReport(const std::filesystem::path& folder);

// The reports below each folder, without their records. A method is named after its folder, or by
// its whole path if another has the same name.
absl::StatusOr<google::protobuf::RepeatedPtrField<v1::MethodRuns>> ReadMethods(
    const std::vector<std::string>& folders);

// NotFound if the folder is not a run's.
absl::StatusOr<v1::Plan> ReadPlan(const std::filesystem::path& folder);

}  // namespace xworld

#endif  // XWORLD_EVAL_RUN_RUN_FOLDER_H_
