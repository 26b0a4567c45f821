#include "eval/run/training_folder.h"

#include "absl/strings/str_format.h"
#include "base/bounded_parse.h"
#include "base/json.h"
#include "base/status.h"
#include "replay/format.h"

namespace xworld {

std::string StepsName(int64_t steps) { return absl::StrFormat("%012d", steps); }

std::string DriveFile(int64_t steps) {
  return absl::StrCat("replays/", StepsName(steps), kReplayExtension);
}

absl::StatusOr<v1::TrainingPlans> ReadTrainingPlans(FileSource& files,
                                                    const std::filesystem::path& folder) {
  constexpr size_t kMaxMebibytes = 256;
  const std::string path = folder / kTrainingPlansFile;
  const absl::StatusOr<std::string> json = files.Read(path, kMaxMebibytes);
  v1::TrainingPlans plans;
  XW_RETURN_IF_ERROR(Within(path, json.ok() ? ParseStoredJson(*json, plans) : json.status()));
  XW_RETURN_IF_ERROR(
      Within(path, CheckRange("the number of runs", plans.runs_size(), 1, kMaxTrainingRuns)));
  return plans;
}

absl::StatusOr<v1::TrainingState> ParseTrainingState(std::string_view file) {
  XW_ASSIGN_OR_RETURN(const std::string_view payload, Unwrap(kTrainingFormat, file));
  v1::TrainingState state;
  XW_RETURN_IF_ERROR(ParseBounded(payload, 2 * payload.size() + (16 << 20), state));
  const auto& checkpoints = state.run().checkpoints();
  if (state.replays_size() != checkpoints.size() || (state.finished() && checkpoints.empty()) ||
      std::ranges::count(checkpoints, 0, &v1::TrainingRun::Checkpoint::scores_size) > 0) {
    return Invalid("it lacks a part of its checkpoints");
  }
  return state;
}

}  // namespace xworld
