// A few episodes of a run's present policy, with its best actions.

#ifndef XWORLD_RPC_JOBS_TRAINING_TRIAL_H_
#define XWORLD_RPC_JOBS_TRAINING_TRIAL_H_

#include <string>

#include "rpc/jobs/training_plans.h"

namespace xworld {

// A run keeps room for this many games, for its trials and its suite.
inline constexpr int kTrialGames = 256;

struct Trial {
  v1::TrainingRun::Score score;
  std::string typical_replay;
};

struct TrialEpisodes {
  int count;
  int at_once;
  // Without this they are the first episodes of `xworld eval`, and are recorded.
  std::optional<uint64_t> seed;
};

// A race is against the opponents that do not change: those but "self", or else the start, or else
// `scripted`.
absl::StatusOr<Trial> TryPolicy(const std::string& weights, const v1::TrainingPlan::World& world,
                                TrialEpisodes episodes, const PlannedTraining& planned, Host& host);

}  // namespace xworld

#endif  // XWORLD_RPC_JOBS_TRAINING_TRIAL_H_
