// The agents that drive all players but the first, in each game of a batch.

#ifndef XWORLD_RPC_SERVICE_OPPONENTS_H_
#define XWORLD_RPC_SERVICE_OPPONENTS_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "agents/joint_policy.h"
#include "env/batch/engine.h"
#include "rpc/host/hosted_agent.h"

namespace xworld {

class HostedOpponents final : public Opponents {
 public:
  // `engine` and `host` must outlive this. The agents are made for `frame_skip`.
  HostedOpponents(Engine& engine, Host& host, int frame_skip);

  // They drive from each game's next race, or at once if it has had none.
  absl::Status Set(Games games, const google::protobuf::RepeatedPtrField<v1::Agent>& wanted);

  void Started(int32_t slot) override;
  absl::StatusOr<std::string_view> Drive(std::span<const int32_t> slots) override;

  // These are a slot's opponents, for the players from 1 on. They take any loaded agent.
  std::span<Agent*> now(int32_t slot) { return {&now_[slot * count_], count_}; }
  std::span<Agent*> next(int32_t slot) { return {&next_[slot * count_], count_}; }

  // The same agent is loaded only once, and stays until DropUnused() finds it in no slot.
  absl::StatusOr<Agent*> Load(const v1::Agent& wanted);
  void DropUnused();

  // Lists each agent once, in an order that follows from the slots alone.
  std::vector<Agent*> InUse() const;
  // Returns the serialised message that a loaded agent came from.
  std::string_view MessageOf(const Agent* agent) const;

 private:
  struct Loaded {
    HostedAgent hosted;
    Quota::Share memory;
    std::string message;
  };

  Engine& engine_;
  Host& host_;
  const int frame_skip_;
  const size_t count_;               // Each game has this many.
  std::map<size_t, Loaded> loaded_;  // The key is the digest of the agent's message.
  std::vector<Agent*> now_;          // It is ordered by slot, and then by player.
  std::vector<Agent*> next_;         // It has the order of `now_`.
  Quota::Share room_;
  int64_t room_bytes_ = 0;
  JointPolicy joint_policy_;
  Moves moves_;
};

}  // namespace xworld

#endif  // XWORLD_RPC_SERVICE_OPPONENTS_H_
