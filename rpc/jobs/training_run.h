// One run of a training job: its trainer, its checkpoints and the files that it makes.

#ifndef XWORLD_RPC_JOBS_TRAINING_RUN_H_
#define XWORLD_RPC_JOBS_TRAINING_RUN_H_

#include <chrono>
#include <memory>
#include <vector>

#include "eval/report/document.h"
#include "rpc/host/hosted_agent.h"
#include "rpc/jobs/training_plans.h"
#include "train/trainer.h"

namespace xworld {

class TrainingRun {
 public:
  using Clock = std::chrono::steady_clock;

  // `planned` and `host` must outlive it.
  TrainingRun(const PlannedTraining& planned, int number, Host& host);

  // Takes the server's room for it. It goes on from `saved`, if that has any steps.
  absl::Status Start(v1::TrainingState saved);

  // Trains until about `until`. It does not talk to the client, so several runs can do this at
  // once.
  absl::Status Advance(Clock::time_point until, ThreadPool& pool);

  // Gives the files that have been made since the last time, in the order in which to write them.
  std::vector<Document::File> TakeFiles() { return std::exchange(files_, {}); }

  // A run with a suite stops at each checkpoint until it is given these.
  bool AwaitsScores() const { return awaits_scores_; }
  absl::Status SetScores(std::span<const v1::TrainingRun::Score> scores, ThreadPool& pool);

  const v1::TrainingPlan& plan() const { return plan_; }
  const v1::TrainingRun& result() const { return state_.run(); }
  bool finished() const { return state_.finished(); }

 private:
  struct Room {
    Quota::Share games;
    Quota::Share memory;
  };

  std::vector<const v1::TrainingPlan::World*> DistinctWorlds() const;
  absl::Status HoldRoomForTrials();
  absl::StatusOr<Agent*> MakeOpponent(int index, const v1::Spec& spec);
  absl::Status MakeCheckpoint(int64_t steps, ThreadPool& pool);
  absl::Status FollowCost(v1::CurvePoint& point);
  absl::Status Save(ThreadPool& pool);
  void AddFile(std::string name, std::string data);

  const PlannedTraining& planned_;
  const int number_;
  const v1::TrainingPlan& plan_;
  Host& host_;
  Room room_;
  Room trial_room_;  // It is given back just before a trial takes its own.
  std::vector<HostedAgent> opponents_;
  std::unique_ptr<Trainer> trainer_;
  std::vector<int64_t> checkpoint_steps_;
  v1::TrainingState state_;
  int saved_points_ = 0;
  Clock::time_point saved_at_ = Clock::now();
  bool awaits_scores_ = false;
  std::vector<Document::File> files_;
};

// Names the event file that begins with this point of the curve.
std::string EventsName(int first_point);

}  // namespace xworld

#endif  // XWORLD_RPC_JOBS_TRAINING_RUN_H_
