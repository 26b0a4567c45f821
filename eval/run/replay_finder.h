// From the paths that a user gives to the replay files that they stand for.

#ifndef XWORLD_EVAL_RUN_REPLAY_FINDER_H_
#define XWORLD_EVAL_RUN_REPLAY_FINDER_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "configs/config.pb.h"
#include "eval/run/file_source.h"

namespace xworld {

struct ReplayQuery {
  // Files, and folders, which stand for all replays below them in the order of their names.
  std::vector<std::string> paths;
  // In a run's folder: one agent's, by its name.
  std::string agent;
  // Just one: a number, from 0, or a run's "worst" or "best".
  std::string episode;
};

// Finding none is an error, unless the query has nothing but paths that hold runs.
absl::StatusOr<std::vector<std::string>> FindReplays(const ReplayQuery& query);

struct WholeReplays {
  std::vector<std::string> paths;
  // If they are all one run's, this is its config.
  std::optional<v1::Config> config;
};

// Finds the replays at or below `path`, for a dataset. Refuses a run that lacks any of its own. If
// `path` is a run of several agents, `agent` must name one.
absl::StatusOr<WholeReplays> FindWholeReplays(FileSource& files, const std::string& path,
                                              const std::string& agent);

}  // namespace xworld

#endif  // XWORLD_EVAL_RUN_REPLAY_FINDER_H_
