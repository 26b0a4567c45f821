// A job is plain blocking code, which talks to its client. rpc/job.proto says what they exchange.

#ifndef XWORLD_RPC_JOBS_JOB_H_
#define XWORLD_RPC_JOBS_JOB_H_

#include <functional>
#include <string_view>

#include "absl/status/statusor.h"
#include "rpc/host/host.h"
#include "rpc/job.pb.h"

namespace xworld {

// Either call throws Abandoned once the job is no longer wanted.
class JobClient {
 public:
  virtual ~JobClient() = default;

  // It waits only if the client is far behind.
  virtual void Tell(v1::JobUpdate update) = 0;
  void TellProgress(std::string_view label, int done, int total);

  // Waits for the answer to the update's question.
  virtual v1::ContinueJobRequest Ask(v1::JobUpdate question) = 0;
};

using Job = std::function<absl::StatusOr<v1::JobResult>(JobClient& client)>;

// Refuses whatever is wrong with the request itself. `host` must outlive the job.
absl::StatusOr<Job> PrepareJob(const v1::StartJobRequest& request, Host& host);

}  // namespace xworld

#endif  // XWORLD_RPC_JOBS_JOB_H_
