// Turns a request to train into the plans of its runs.

#ifndef XWORLD_RPC_JOBS_TRAINING_PLANS_H_
#define XWORLD_RPC_JOBS_TRAINING_PLANS_H_

#include <memory>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "agents/weights_file.h"
#include "rpc/host/host.h"
#include "rpc/job.pb.h"
#include "train/engine_tile.h"

namespace xworld {

struct PlannedTraining {
  v1::TrainingJob job;
  v1::TrainingPlans plans;
  std::optional<WeightsFile> start;
  ScenarioStates scenarios;
  std::vector<std::shared_ptr<Quota>> memory;  // This is for the scenarios.
};

// Gives what an evaluation needs, besides the suite's name, to score a checkpoint.
v1::Plan SuitePlan(const v1::TrainingPlan& training, std::string_view agent, int64_t steps);

// Refuses whatever is wrong with any of the runs, before one begins.
absl::StatusOr<PlannedTraining> PlanTraining(const v1::TrainingJob& job, Host& host);

}  // namespace xworld

#endif  // XWORLD_RPC_JOBS_TRAINING_PLANS_H_
