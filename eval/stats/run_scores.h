// Methods' reports, sorted by how long the agents were trained and by task.

#ifndef XWORLD_EVAL_STATS_RUN_SCORES_H_
#define XWORLD_EVAL_STATS_RUN_SCORES_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "eval/report.pb.h"

namespace xworld {

inline constexpr int kMaxMethods = 16;
inline constexpr int kMaxRunScores = 20'000;

// For each task, the mean score of each training run, in rising order. All tasks have as many.
using Matrix = std::vector<std::vector<double>>;

struct RunScores {
  struct Method {
    std::string name;
    std::map<std::optional<int64_t>, Matrix> by_trained_steps;
  };

  std::vector<std::string> tasks;
  std::vector<Method> methods;
};

// Refuses methods whose tasks differ, and a run that is given twice.
absl::StatusOr<RunScores> SortRuns(
    const google::protobuf::RepeatedPtrField<v1::MethodRuns>& methods);

}  // namespace xworld

#endif  // XWORLD_EVAL_STATS_RUN_SCORES_H_
