// Forks and checkpoints, which copy games together with their opponents and their agents' memories.

#ifndef XWORLD_RPC_SERVICE_BATCH_COPIES_H_
#define XWORLD_RPC_SERVICE_BATCH_COPIES_H_

#include <string_view>

#include "env/batch/checkpoint.h"
#include "rpc/service/batch_agents.h"
#include "rpc/service/opponents.h"

namespace xworld {

class BatchCopies {
 public:
  // All must outlive this, and `opponents` may be null.
  BatchCopies(Engine& engine, Host& host, BatchAgents& agents, HostedOpponents* opponents)
      : engine_(engine), host_(host), agents_(agents), opponents_(opponents) {}

  absl::Status Fork(const v1::ForkRequest& call);
  absl::Status Save(Games games, Answer& answer);
  absl::Status Load(std::string_view file);

 private:
  // Holds a checkpoint's agents once they have been checked, and before they take over.
  struct Loaded {
    Quota::Share memory;
    std::vector<Agent*> opponents;
    std::vector<v1::SlotAgents> slots;
    std::map<v1::SlotAgents::Owner, SpareMemories> spares;
  };

  KeptAgent& KeptBy(v1::SlotAgents::Owner owner);
  // Returns null if that owner remembers nothing for the player.
  Memories* MemoriesOf(v1::SlotAgents::Owner owner, int32_t slot, int player);
  v1::SlotAgents SaveMemories(int32_t slot);
  void RestoreMemories(int32_t slot, const v1::SlotAgents& saved);

  absl::Status Prepare(const SavedAgents& saved, Loaded& loaded);
  absl::Status Prepare(const v1::SlotAgents& slot, Loaded& loaded);

  Engine& engine_;
  Host& host_;
  BatchAgents& agents_;
  HostedOpponents* opponents_;
};

}  // namespace xworld

#endif  // XWORLD_RPC_SERVICE_BATCH_COPIES_H_
