// The agents that advise a batch and play its rollouts. Each stays for the next call.

#ifndef XWORLD_RPC_SERVICE_BATCH_AGENTS_H_
#define XWORLD_RPC_SERVICE_BATCH_AGENTS_H_

#include <optional>

#include "rpc/host/hosted_agent.h"
#include "rpc/service/answer.h"
#include "rpc/service/batch_recording.h"
#include "rpc/service/tensors.h"

namespace xworld {

struct SpareMemories {
  Quota::Share share;
  std::optional<Memories> memories;
};

// The agent of the last rollout or advice, and the memories that the next one takes over.
struct KeptAgent {
  // Returns null if there are none.
  Memories* memories();

  // This is called once `next` has acted. If that is empty, the present agent has acted, and stays.
  void Replace(HostedAgent next);

  HostedAgent hosted;
  SpareMemories spare;  // They come from a checkpoint, or from before an agent that has none.
};

class BatchAgents {
 public:
  // Both must outlive this.
  BatchAgents(Engine& engine, Host& host) : engine_(engine), host_(host) {}

  absl::Status Advise(const v1::AdviseRequest& call, Answer& answer);
  absl::Status PlayRollout(const v1::RolloutRequest& call, bool compress_pixels,
                           BatchRecording& recording, Answer& answer);

  // Is given each answer that nobody will read again. It keeps a rollout's memory for the next.
  void Reclaim(Answer& old);

  KeptAgent& adviser() { return adviser_; }
  KeptAgent& driver() { return driver_; }

 private:
  // Loads the agent that takes over from `last`. It is empty if none is wanted, and `last` goes on.
  absl::StatusOr<HostedAgent> LoadSuccessor(KeptAgent& last, const v1::Agent& wanted);

  Engine& engine_;
  Host& host_;
  KeptAgent adviser_;
  KeptAgent driver_;
  struct {
    Tensors tensors;
    Quota::Share memory;
  } spare_;
};

}  // namespace xworld

#endif  // XWORLD_RPC_SERVICE_BATCH_AGENTS_H_
