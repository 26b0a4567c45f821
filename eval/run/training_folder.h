// The files of a training run's folder (docs/formats.md).

#ifndef XWORLD_EVAL_RUN_TRAINING_FOLDER_H_
#define XWORLD_EVAL_RUN_TRAINING_FOLDER_H_

#include <filesystem>
#include <string>

#include "absl/status/statusor.h"
#include "base/envelope.h"
#include "eval/run/file_source.h"
#include "eval/training.pb.h"

namespace xworld {

inline constexpr std::string_view kTrainingPlansFile = "training.json";
inline constexpr std::string_view kPolicyFile = "policy.xww";
inline constexpr std::string_view kCurveFile = "progress.csv";
inline constexpr std::string_view kResumeFile = "resume.xwt";
inline constexpr std::string_view kEventsFolder = "events";
inline constexpr FileFormat kTrainingFormat = {"training state", "training", 0};
inline constexpr int kMaxTrainingRuns = 1000;

// Spells a number of steps for a file's name, so that names sort as their numbers do.
std::string StepsName(int64_t steps);

// Gives the path of a checkpoint's typical episode, within its run's folder.
std::string DriveFile(int64_t steps);

// It is NotFound if the folder has none.
absl::StatusOr<v1::TrainingPlans> ReadTrainingPlans(FileSource& files,
                                                    const std::filesystem::path& folder);

// Refuses a damaged file.
absl::StatusOr<v1::TrainingState> ParseTrainingState(std::string_view file);

}  // namespace xworld

#endif  // XWORLD_EVAL_RUN_TRAINING_FOLDER_H_
