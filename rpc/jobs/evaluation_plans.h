// Checks an evaluation's request, and makes the plan of each of its runs.

#ifndef XWORLD_RPC_JOBS_EVALUATION_PLANS_H_
#define XWORLD_RPC_JOBS_EVALUATION_PLANS_H_

#include <vector>

#include "absl/status/statusor.h"
#include "rpc/host/host.h"
#include "rpc/job.pb.h"

namespace xworld {

// It loads the agents, to see that they fit.
absl::StatusOr<std::vector<v1::Plan>> PlanEvaluation(const v1::EvaluationJob& job, Host& host);

}  // namespace xworld

#endif  // XWORLD_RPC_JOBS_EVALUATION_PLANS_H_
