// One training run: its learner, its games and its opponents. It works in stretches, each of which
// gives a point of the learning curve, and it can be saved between any two.

#ifndef XWORLD_TRAIN_TRAINER_H_
#define XWORLD_TRAIN_TRAINER_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "agents/weights_file.h"
#include "eval/training.pb.h"
#include "train/engine_tile.h"

namespace xworld {

inline constexpr std::string_view kSelf = "self";

class Trainer {
 public:
  // Makes the plan's opponent with this index, for one tile. It must outlive the trainer.
  using MakeOpponent = absl::FunctionRef<absl::StatusOr<Agent*>(int index, const v1::Spec& spec)>;

  // `scenarios` must outlive it, and `start` may be null. Agents and engines use `pool`.
  static absl::StatusOr<std::unique_ptr<Trainer>> Create(const v1::TrainingPlan& plan,
                                                         const ScenarioStates& scenarios,
                                                         const WeightsFile* start,
                                                         MakeOpponent make_opponent,
                                                         ThreadPool& pool);

  // It is an upper estimate of the memory that one takes, apart from its engines and opponents.
  static int64_t Bytes(const v1::TrainingPlan& plan);

  // Makes one update. If that ends a stretch, it gives its point.
  absl::StatusOr<std::optional<v1::CurvePoint>> Update(ThreadPool& pool);

  // With a cost limit, this must follow each stretch. It takes the point's cost, and adds the
  // multiplier that holds from there on.
  void FollowCost(v1::CurvePoint& point);

  // A trainer that has diverged cannot go on.
  bool diverged() const { return diverged_; }
  int64_t steps() const;

  // Gives the steps at the end of each stretch that has a checkpoint.
  std::vector<int64_t> CheckpointSteps() const;

  // Gives the present policy as a weights file.
  std::string Policy() const;

  // These use the state's learner, games and pool. Restore() also needs the curve so far.
  absl::Status Save(v1::TrainingState& state);
  absl::Status Restore(const v1::TrainingState& state);

 private:
  Trainer(const v1::TrainingPlan& plan, ThreadPool& pool);

  int64_t UpdatesAfter(int stretches) const;
  v1::CurvePoint EndStretch();
  void SetMultiplier(float multiplier);
  absl::Status SeatOwnPolicies();

  const v1::TrainingPlan plan_;
  const learner::PpoSettings settings_;
  const int stretches_;
  ThreadPool& pool_;
  std::vector<std::unique_ptr<EngineTile>> tiles_;
  std::unique_ptr<learner::Ppo> ppo_;
  int64_t updates_ = 0;
  int stretch_ = 0;
  v1::CurvePoint point_;  // It has the run's seconds, and the stretch's sums.
  bool diverged_ = false;
  std::vector<std::string> earlier_policies_;
  std::vector<std::unique_ptr<Agent>> own_agents_;
};

}  // namespace xworld

#endif  // XWORLD_TRAIN_TRAINER_H_
