// The opponents of a person, who acts on every frame. They act at the usual frame skip, which they
// were made for.

#ifndef XWORLD_VIEWER_PACED_OPPONENTS_H_
#define XWORLD_VIEWER_PACED_OPPONENTS_H_

#include <string>
#include <vector>

#include "base/status.h"
#include "rpc/host/hosted_agent.h"
#include "rpc/service/opponents.h"

namespace xworld::viewer {

class PacedOpponents final : public Opponents {
 public:
  PacedOpponents(Engine& engine, Host& host)
      : engine_(engine), hosted_(engine, host, DefaultConfig().frame_skip()) {}

  absl::Status Load(const std::vector<std::string>& names) {
    google::protobuf::RepeatedPtrField<v1::Agent> agents;
    for (const std::string& name : names) {
      XW_ASSIGN_OR_RETURN(*agents.Add(), ReadAgent(name));
    }
    return hosted_.Set(kAllGames, agents);
  }

  void Started(int32_t /*slot*/) override {}

  absl::StatusOr<std::string_view> Drive(std::span<const int32_t> slots) override {
    if (held_.empty() || engine_.game(0).frame % DefaultConfig().frame_skip() == 0) {
      XW_ASSIGN_OR_RETURN(held_, hosted_.Drive(slots));
    }
    return held_;
  }

  // Returns the discrete action that an opponent took on the latest frame.
  int32_t ActionOf(int player) const {
    int32_t action = 0;
    held_.copy(reinterpret_cast<char*>(&action), sizeof(action), player * sizeof(action));
    return action;
  }

 private:
  Engine& engine_;
  HostedOpponents hosted_;
  std::string_view held_;
};

}  // namespace xworld::viewer

#endif  // XWORLD_VIEWER_PACED_OPPONENTS_H_
