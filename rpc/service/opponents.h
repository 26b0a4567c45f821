// The agents that drive all players but the first, in each game of a batch.

#ifndef XWORLD_RPC_SERVICE_OPPONENTS_H_
#define XWORLD_RPC_SERVICE_OPPONENTS_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "agents/joint_policy.h"
#include "env/batch/engine.h"
#include "rpc/host/hosted_agent.h"

namespace xworld {

class HostedOpponents final : public Opponents {
 public:
  // `engine` and `host` must outlive this. The agents are made for `frame_skip`.
  HostedOpponents(Engine& engine, Host& host, int frame_skip);

  // From each game's next race, or at once if it has had none. The same agent is loaded only once.
  absl::Status Set(Games games, const google::protobuf::RepeatedPtrField<v1::Agent>& wanted);

  void Started(int32_t slot) override;
  absl::StatusOr<std::string_view> Drive(std::span<const int32_t> slots) override;

 private:
  absl::StatusOr<Agent*> Load(const v1::Agent& wanted);
  void DropUnused();

  Engine& engine_;
  Host& host_;
  const int frame_skip_;
  const size_t count_;                    // In each game.
  std::map<size_t, HostedAgent> loaded_;  // By the digest of its message.
  std::vector<Agent*> now_;               // By slot, and then by player,
  std::vector<Agent*> next_;              // as is this.
  Quota::Share room_;
  int64_t room_bytes_ = 0;
  JointPolicy joint_policy_;
  Moves moves_;
};

}  // namespace xworld

#endif  // XWORLD_RPC_SERVICE_OPPONENTS_H_
