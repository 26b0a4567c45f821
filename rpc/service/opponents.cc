#include "rpc/service/opponents.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/hash/hash.h"
#include "base/status.h"

namespace xworld {

HostedOpponents::HostedOpponents(Engine& engine, Host& host, int frame_skip)
    : engine_(engine),
      host_(host),
      frame_skip_(frame_skip),
      count_(Players(engine.spec().config()) - 1),
      now_(count_ * engine.spec().num_envs()),
      next_(now_),
      joint_policy_(engine) {}

absl::StatusOr<Agent*> HostedOpponents::Load(const v1::Agent& wanted) {
  const size_t digest = absl::HashOf(wanted.name(), wanted.file());
  if (const auto found = loaded_.find(digest); found != loaded_.end()) {
    return found->second.hosted.agent.get();
  }
  v1::Spec spec = engine_.spec();
  spec.mutable_config()->set_frame_skip(frame_skip_);
  XW_ASSIGN_OR_RETURN(HostedAgent made, MakeRacer(wanted, spec, host_));
  // All the agents share the room to act in, so a pool of them takes it only once.
  const int64_t room = spec.num_envs() * made.BytesToAct();
  if (room > room_bytes_) {
    XW_ASSIGN_OR_RETURN(room_, host_.Reserve({.bytes = room}));
    room_bytes_ = room;
  }
  XW_ASSIGN_OR_RETURN(Quota::Share memory, host_.Reserve({.bytes = std::ssize(wanted.file())}));
  loaded_[digest] = {std::move(made), std::move(memory), wanted.SerializeAsString()};
  return loaded_[digest].hosted.agent.get();
}

std::vector<Agent*> HostedOpponents::InUse() const {
  std::set<Agent*> seen;
  std::vector<Agent*> agents;
  const auto is_new = [&](Agent* agent) { return seen.insert(agent).second; };
  std::ranges::copy_if(now_, std::back_inserter(agents), is_new);
  std::ranges::copy_if(next_, std::back_inserter(agents), is_new);
  return agents;
}

std::string_view HostedOpponents::MessageOf(const Agent* agent) const {
  const auto agent_of = [](const auto& item) { return item.second.hosted.agent.get(); };
  return std::ranges::find(loaded_, agent, agent_of)->second.message;
}

void HostedOpponents::DropUnused() {
  std::set<const Agent*> used(now_.begin(), now_.end());
  used.insert(next_.begin(), next_.end());
  std::erase_if(loaded_,
                [&](const auto& item) { return !used.contains(item.second.hosted.agent.get()); });
}

absl::Status HostedOpponents::Set(Games games,
                                  const google::protobuf::RepeatedPtrField<v1::Agent>& wanted) {
  if (std::cmp_not_equal(wanted.size(), count_)) {
    return Invalid("with players ", count_ + 1, " there must be ", count_, " opponents, not ",
                   wanted.size());
  }
  XW_ASSIGN_OR_RETURN(const Engine::Slots slots, engine_.Select(games));
  const absl::Cleanup tidy = [this] { DropUnused(); };
  std::vector<Agent*> agents;
  for (const v1::Agent& each : wanted) {
    XW_ASSIGN_OR_RETURN(Agent * agent,
                        Within(absl::StrCat("opponent ", agents.size()), Load(each)));
    agents.push_back(agent);
  }
  for (const int32_t slot : slots) {
    std::ranges::copy(agents, next(slot).begin());
    if (now(slot)[0] == nullptr) Started(slot);
  }
  return absl::OkStatus();
}

void HostedOpponents::Started(int32_t slot) { std::ranges::copy(next(slot), now(slot).begin()); }

absl::StatusOr<std::string_view> HostedOpponents::Drive(std::span<const int32_t> slots) {
  const auto agent_of = [&](int32_t slot, int p) {
    return p == 0 ? nullptr : now_[slot * count_ + p - 1];
  };
  XW_RETURN_IF_ERROR(
      Within("an opponent", joint_policy_.Act(slots, static_cast<int>(count_) + 1, agent_of,
                                              /*temperature=*/0, moves_)));
  return moves_.actions;
}

}  // namespace xworld
