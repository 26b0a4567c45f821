// Has a server do an evaluation or a training: writes the files that come, and shows the progress.

#ifndef XWORLD_RPC_CLIENT_RUN_JOB_H_
#define XWORLD_RPC_CLIENT_RUN_JOB_H_

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "rpc/client/dial.h"
#include "rpc/job.pb.h"

namespace xworld {

// `show` is given each update that has results, once their files are written.
absl::StatusOr<v1::JobResult> RunJob(const v1::StartJobRequest& job, const ServerChoice& server,
                                     absl::FunctionRef<void(const v1::JobUpdate&)> show);

}  // namespace xworld

#endif  // XWORLD_RPC_CLIENT_RUN_JOB_H_
