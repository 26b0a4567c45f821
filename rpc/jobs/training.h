// The job that trains: it shares the server's threads among its runs, and talks to the client.

#ifndef XWORLD_RPC_JOBS_TRAINING_H_
#define XWORLD_RPC_JOBS_TRAINING_H_

#include "rpc/jobs/job.h"
#include "rpc/jobs/training_plans.h"

namespace xworld {

absl::StatusOr<v1::JobResult> Train(const PlannedTraining& planned, Host& host, JobClient& client);

}  // namespace xworld

#endif  // XWORLD_RPC_JOBS_TRAINING_H_
