// From the paths that a user gives to the replay files that they stand for.

#ifndef XWORLD_EVAL_RUN_REPLAY_FINDER_H_
#define XWORLD_EVAL_RUN_REPLAY_FINDER_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace xworld {

struct ReplayQuery {
  // Files, and folders, which stand for all replays below them in the order of their names.
  std::vector<std::string> paths;
  // In a run's folder: one agent's, by its name.
  std::string agent;
  // Just one: a number, from 0, or a run's "worst" or "best".
  std::string episode;
};

// Finding none is an error.
absl::StatusOr<std::vector<std::string>> FindReplays(const ReplayQuery& query);

}  // namespace xworld

#endif  // XWORLD_EVAL_RUN_REPLAY_FINDER_H_
