// One tile of a training run's games. Each has an engine of its own, so a thread plays a whole
// rollout in it without waiting for another, and its games stay in that core's cache.

#ifndef XWORLD_TRAIN_ENGINE_TILE_H_
#define XWORLD_TRAIN_ENGINE_TILE_H_

#include <map>
#include <memory>
#include <vector>

#include "agents/joint_policy.h"
#include "env/batch/engine.h"
#include "eval/training.pb.h"
#include "train/learner/ppo.h"

namespace xworld {

// The learner's rewards are divided by this, so its settings suit a reward of any size.
double RewardScale(const v1::TrainingPlan& plan);
double CostScale(const v1::TrainingPlan& plan);

// It holds the states of each world that has scenarios, under the checksum that the plan has.
using ScenarioStates = std::map<std::string, std::vector<v1::GameState>>;

class EngineTile final : public learner::GameTile, public Opponents {
 public:
  struct Tally {
    int64_t episodes = 0;
    int64_t falls = 0;
    int64_t wins = 0;
    double score = 0;
  };

  // Makes the tile with this `number` among the plan's. `scenarios` must outlive it.
  static absl::StatusOr<std::unique_ptr<EngineTile>> Create(const v1::TrainingPlan& plan,
                                                            const ScenarioStates& scenarios,
                                                            int number, ThreadPool& pool);

  void Observe(float* observations) override;
  void Step(const learner::Decisions& decisions, learner::Feedback& feedback,
            float* observations) override;

  void Started(int32_t /*slot*/) override {}
  absl::StatusOr<std::string_view> Drive(std::span<const int32_t> slots) override;

  Engine& engine() { return *engine_; }

  // A race needs one for each of the plan's opponents. They take the seats in turns.
  std::vector<Agent*> opponents;
  // With a cost limit, this much is taken off the reward for each unit of cost.
  float multiplier = 0;
  // The learner gets what is left, times this.
  float per_reward = 1;
  // These are the episodes that have ended since it was last cleared.
  Tally tally;
  // It has the first failure of a step.
  absl::Status status;

 private:
  EngineTile(std::unique_ptr<Engine> engine, int number);

  std::string_view ActionsOf(const learner::Decisions& decisions);
  bool StartScenario(int32_t slot);
  void CountEnding(int slot);
  double RewardForLoss(int slot) const;

  const std::unique_ptr<Engine> engine_;
  const int number_;
  Timestep results_;
  std::array<std::span<const v1::GameState>, learner::kTile> scenarios_;
  std::array<bool, learner::kTile> ended_ = {};
  std::array<bool, learner::kTile> idle_ = {};  // Its car is lost, or its episode has ended.
  std::array<int32_t, learner::kTile> choices_ = {};
  std::array<learner::Action, learner::kTile> controls_ = {};
  JointPolicy joint_policy_;
  Moves moves_;
};

}  // namespace xworld

#endif  // XWORLD_TRAIN_ENGINE_TILE_H_
