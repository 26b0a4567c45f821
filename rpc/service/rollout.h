// Lets an agent play many steps, and gathers them into one reply.

#ifndef XWORLD_RPC_SERVICE_ROLLOUT_H_
#define XWORLD_RPC_SERVICE_ROLLOUT_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "agents/joint_policy.h"
#include "env/batch/engine.h"
#include "rpc/service.pb.h"
#include "rpc/service/tensors.h"

namespace xworld {

// Refuses a rollout that the batch cannot play or send. Returns an upper estimate of its memory.
absl::StatusOr<int64_t> CheckRollout(const v1::RolloutRequest& call, Engine& engine);

class Rollout {
 public:
  // `call` has been checked. All the arguments must outlive this.
  Rollout(const v1::RolloutRequest& call, Engine& engine, Agent& agent, ThreadPool& pool,
          bool compress_pixels, v1::Results& results);

  // Shows the agent the games, and leaves them as they are. It may use the memory of `spare`.
  absl::Status Start(Tensors spare);

  // Plays the next of the call's steps.
  absl::Status Step();

  // Completes the results.
  void Finish();

 private:
  // Has the engine write the next states straight into the reply, unless they must be converted.
  void PlaceStates();
  absl::Status Decide();
  // Adds the rows of `from` to `to`, as the batch's spec has them.
  void Append(const Timestep& from, Tensors& to, bool only_observations = false);

  const v1::RolloutRequest& call_;
  Engine& engine_;
  Agent& agent_;
  ThreadPool& pool_;
  const bool compress_pixels_;
  v1::Results& results_;
  std::string* states_ = nullptr;  // This is the tensor that PlaceStates() uses.
  Timestep now_;                   // It has all that the agent or the reply needs.
  Timestep finals_;
  JointPolicy joint_policy_;
  Moves moves_;
};

}  // namespace xworld

#endif  // XWORLD_RPC_SERVICE_ROLLOUT_H_
