// Carries out an evaluation, a suite, a sweep or a tournament.

#ifndef XWORLD_RPC_JOBS_EVALUATION_H_
#define XWORLD_RPC_JOBS_EVALUATION_H_

#include <span>

#include "eval/run/file_source.h"
#include "rpc/jobs/job.h"

namespace xworld {

// `plans` are those that PlanEvaluation() made of `job`. Resuming may adjust them to its folder.
absl::StatusOr<v1::JobResult> Evaluate(const v1::EvaluationJob& job, std::span<v1::Plan> plans,
                                       Host& host, JobClient& client);

// Refuses a folder that is to be resumed, and has no plan but holds something else.
absl::Status CheckEmpty(FileSource& files, const std::string& folder);

}  // namespace xworld

#endif  // XWORLD_RPC_JOBS_EVALUATION_H_
