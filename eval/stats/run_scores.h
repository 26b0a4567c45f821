// Methods' reports, sorted by how long the agents were trained and by task.

#ifndef XWORLD_EVAL_STATS_RUN_SCORES_H_
#define XWORLD_EVAL_STATS_RUN_SCORES_H_

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "eval/report.pb.h"
#include "eval/run/file_source.h"
#include "eval/run/metrics.h"

namespace xworld {

inline constexpr int kMaxMethods = 16;
inline constexpr int kMaxRunScores = 20'000;

// For each task, each training run's mean of the metric. All tasks have as many, and if they share
// their policies, each of those has the same place in all.
using Matrix = std::vector<std::vector<double>>;

struct RunScores {
  struct Method {
    std::string name;
    // Each of these has all the method's runs.
    std::map<std::optional<int64_t>, Matrix> by_trained_steps;
  };

  std::vector<std::string> tasks;
  std::vector<Method> methods;
  // They say which evaluations were left out.
  std::vector<std::string> notes;
};

// Reads the methods' folders from `files`. Refuses a run that is not whole, methods whose tasks
// differ, and a policy that would count twice.
absl::StatusOr<RunScores> SortRuns(
    const google::protobuf::RepeatedPtrField<v1::MethodRuns>& methods, FileSource& files,
    const Metric& metric);

}  // namespace xworld

#endif  // XWORLD_EVAL_STATS_RUN_SCORES_H_
