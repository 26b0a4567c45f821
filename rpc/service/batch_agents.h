// The agents that advise a batch and play its rollouts. Each stays for the next call.

#ifndef XWORLD_RPC_SERVICE_BATCH_AGENTS_H_
#define XWORLD_RPC_SERVICE_BATCH_AGENTS_H_

#include "rpc/host/hosted_agent.h"
#include "rpc/service/answer.h"
#include "rpc/service/batch_recording.h"

namespace xworld {

class BatchAgents {
 public:
  // Both must outlive this.
  BatchAgents(Engine& engine, Host& host) : engine_(engine), host_(host) {}

  absl::Status Advise(const v1::AdviseRequest& call, Answer& answer);
  absl::Status PlayRollout(const v1::RolloutRequest& call, bool compress_pixels,
                           BatchRecording& recording, Answer& answer);

 private:
  // The agent that takes over from `last`. It is empty if none is wanted, and `last` goes on.
  absl::StatusOr<HostedAgent> Succeed(const HostedAgent& last, const v1::Agent& wanted);

  Engine& engine_;
  Host& host_;
  HostedAgent adviser_;
  HostedAgent driver_;
};

}  // namespace xworld

#endif  // XWORLD_RPC_SERVICE_BATCH_AGENTS_H_
