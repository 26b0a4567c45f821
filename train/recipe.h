// The learner's defaults and limits.

#ifndef XWORLD_TRAIN_RECIPE_H_
#define XWORLD_TRAIN_RECIPE_H_

#include "absl/status/statusor.h"
#include "configs/config.h"
#include "eval/training.pb.h"
#include "train/learner/ppo.h"

namespace xworld {

inline constexpr int64_t kDefaultTrainingSteps = 15'000'000;
// Most of what there is to learn is in `storm`.
inline constexpr auto kDefaultTrainingWorlds =
    std::to_array<std::string_view>({"storm", "storm", "storm", "normal"});
inline constexpr int kDefaultTrainingObservation = 1;

// This applies where the user gives no reward.
Config::Reward RecipeReward();

// Reads KEY=VALUE, without "learner.", into `changes`.
absl::Status ApplyLearnerSetting(std::string_view setting, v1::Learner& changes);

// Gives every key that `changes` lacks its default, and refuses a value that is out of range.
// `start` is the shape of the network to go on from, if it is not null.
absl::StatusOr<v1::Learner> ResolveLearner(const v1::Learner& changes, const Config& config,
                                           int64_t steps, const learner::Shape* start);

inline int64_t StepsPerUpdate(const v1::Learner& learner) {
  return int64_t{learner.num_envs()} * learner.horizon();
}

learner::PpoSettings PpoSettingsOf(const v1::TrainingPlan& plan);

}  // namespace xworld

#endif  // XWORLD_TRAIN_RECIPE_H_
