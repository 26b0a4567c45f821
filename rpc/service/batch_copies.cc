#include "rpc/service/batch_copies.h"

#include <algorithm>

#include "absl/cleanup/cleanup.h"
#include "base/bounded_parse.h"
#include "base/cancel_scope.h"
#include "base/status.h"

namespace xworld {
namespace {

using Slot = v1::SlotAgents;

constexpr size_t kMaxOverheadBytes = 1 << 14;  // Parsing may add this much to a message's size.

}  // namespace

KeptAgent& BatchCopies::KeptBy(Slot::Owner owner) {
  return owner == Slot::ROLLOUT ? agents_.driver() : agents_.adviser();
}

Memories* BatchCopies::MemoriesOf(Slot::Owner owner, int32_t slot, int player) {
  if (owner != Slot::OPPONENT) return KeptBy(owner).memories();
  if (opponents_ == nullptr || player == kPlayer) return nullptr;
  return opponents_->now(slot)[player - 1]->memories();
}

Slot BatchCopies::SaveMemories(int32_t slot) {
  Slot saved;
  for (const Slot::Owner owner : {Slot::OPPONENT, Slot::ROLLOUT, Slot::ADVISER}) {
    for (int player = 0; player < Players(engine_.spec().config()); ++player) {
      const Memories* memories = MemoriesOf(owner, slot, player);
      std::optional memory = memories ? memories->Save(engine_, slot, player) : std::nullopt;
      if (!memory) continue;
      memory->set_owner(owner);
      *saved.add_memories() = *std::move(memory);
    }
  }
  return saved;
}

void BatchCopies::RestoreMemories(int32_t slot, const Slot& saved) {
  for (const Slot::Memory& memory : saved.memories()) {
    Memories* memories = MemoriesOf(memory.owner(), slot, memory.player());
    if (memories != nullptr) memories->Restore(engine_, slot, memory);
  }
}

absl::Status BatchCopies::Fork(const v1::ForkRequest& call) {
  const int32_t source = call.source();
  XW_RETURN_IF_ERROR(engine_.Select(Engine::Slots(&source, 1)).status());
  XW_ASSIGN_OR_RETURN(const Engine::Slots slots, engine_.Select(GamesOf(call)));
  const Slot saved = SaveMemories(source);
  XW_RETURN_IF_ERROR(engine_.Fork(source, GamesOf(call), call.redraw()));
  for (const int32_t slot : slots) {
    if (opponents_ != nullptr && slot != source) {
      std::ranges::copy(opponents_->now(source), opponents_->now(slot).begin());
    }
    RestoreMemories(slot, saved);
  }
  return absl::OkStatus();
}

absl::Status BatchCopies::Save(Games games, Answer& answer) {
  XW_ASSIGN_OR_RETURN(const Engine::Slots slots, engine_.Select(games));
  SavedAgents saved;
  std::map<const Agent*, int32_t> numbers;
  int64_t bytes = 0;
  // The numbers follow from the whole batch, so the parts of a large checkpoint agree on them.
  for (const Agent* agent : opponents_ ? opponents_->InUse() : std::vector<Agent*>()) {
    numbers[agent] = static_cast<int32_t>(saved.opponents.size());
    bytes += std::ssize(saved.opponents.emplace_back(opponents_->MessageOf(agent)));
  }
  for (const int32_t slot : slots) {
    CancelScope::Check();
    bytes += static_cast<int64_t>(SaveMemories(slot).ByteSizeLong());
  }
  const Holdings holdings = {.saved_games = std::ssize(slots), .bytes = 4 * bytes};
  XW_ASSIGN_OR_RETURN(answer.memory, host_.Reserve(holdings, engine_.spec()));
  for (const int32_t slot : slots) {
    Slot agents = SaveMemories(slot);
    if (opponents_ != nullptr) {
      for (const Agent* agent : opponents_->now(slot)) agents.add_opponents(numbers[agent]);
      for (const Agent* agent : opponents_->next(slot)) agents.add_next_opponents(numbers[agent]);
    }
    saved.slots.push_back(agents.SerializeAsString());
  }
  XW_ASSIGN_OR_RETURN(*answer.response.mutable_checkpoint()->mutable_file(),
                      SaveCheckpoint(engine_, games, kMaxReplyBytes, std::move(saved)));
  return absl::OkStatus();
}

absl::Status BatchCopies::Prepare(const SavedAgents& saved, Loaded& loaded) {
  int64_t bytes = 0;
  for (const std::string& slot : saved.slots) {
    XW_ASSIGN_OR_RETURN(const size_t parsed,
                        ParsedSize(slot, *Slot::descriptor(), slot.size() + kMaxOverheadBytes));
    bytes += static_cast<int64_t>(parsed);
  }
  XW_ASSIGN_OR_RETURN(loaded.memory, host_.Reserve({.bytes = bytes}));
  // A batch of all players has no use for the opponents.
  for (size_t i = 0; opponents_ != nullptr && i < saved.opponents.size(); ++i) {
    const std::string_view message = saved.opponents[i];
    v1::Agent wanted;
    XW_RETURN_IF_ERROR(ParseBounded(message, message.size() + kMaxOverheadBytes, wanted));
    XW_ASSIGN_OR_RETURN(Agent * agent, Within("one of its opponents", opponents_->Load(wanted)));
    loaded.opponents.push_back(agent);
  }
  for (const std::string& message : saved.slots) {
    CancelScope::Check();
    Slot& slot = loaded.slots.emplace_back();
    const absl::Status status =
        slot.ParseFromString(message) ? Prepare(slot, loaded) : Invalid("its agents are corrupt");
    if (!status.ok()) return Within(absl::StrCat("game ", loaded.slots.size() - 1), status);
  }
  return absl::OkStatus();
}

absl::Status BatchCopies::Prepare(const Slot& slot, Loaded& loaded) {
  const int players = Players(engine_.spec().config());
  const auto is_known = [&](uint32_t number) { return number < loaded.opponents.size(); };
  for (const auto* numbers : {&slot.opponents(), &slot.next_opponents()}) {
    if (loaded.opponents.empty()) break;
    if (numbers->size() != players - 1 || !std::ranges::all_of(*numbers, is_known)) {
      return Invalid("its opponents are corrupt");
    }
  }
  for (const Slot::Memory& memory : slot.memories()) {
    XW_RETURN_IF_ERROR(CheckRange("a memory's player", memory.player(), 0, players - 1));
    XW_RETURN_IF_ERROR(CheckRange("a memory's frame", memory.frame(), 0, INT32_MAX));
    const Memories* memories = nullptr;
    if (memory.owner() == Slot::ROLLOUT || memory.owner() == Slot::ADVISER) {
      SpareMemories& spare = loaded.spares[memory.owner()];
      if (!spare.memories) {
        spare.memories.emplace(engine_.spec(), memory.next().size());
        const int64_t bytes = engine_.spec().num_envs() * spare.memories->BytesPerGame();
        XW_ASSIGN_OR_RETURN(spare.share, host_.Reserve({.bytes = bytes}));
      }
      memories = &*spare.memories;
    } else if (memory.owner() == Slot::OPPONENT && opponents_ == nullptr) {
      continue;
    } else if (memory.owner() == Slot::OPPONENT && memory.player() != kPlayer &&
               !loaded.opponents.empty()) {
      memories = loaded.opponents[slot.opponents(memory.player() - 1)]->memories();
    }
    if (memories == nullptr || memories->bytes() != memory.next().size() ||
        memory.fed().size() > memory.next().size()) {
      return Invalid("a memory does not fit its agent");
    }
  }
  return absl::OkStatus();
}

absl::Status BatchCopies::Load(std::string_view file) {
  const Holdings holdings = {.game_copies = engine_.spec().num_envs(), .bytes = std::ssize(file)};
  XW_ASSIGN_OR_RETURN(const Quota::Share copies, host_.Reserve(holdings));
  const absl::Cleanup tidy = [this] {
    if (opponents_ != nullptr) opponents_->DropUnused();
  };
  Loaded loaded;
  XW_RETURN_IF_ERROR(LoadCheckpoint(
      file, engine_, [&](const SavedAgents& saved) { return Prepare(saved, loaded); }));
  for (auto& [owner, spare] : loaded.spares) KeptBy(owner).spare = std::move(spare);
  const auto agent_of = [&](int32_t number) { return loaded.opponents[number]; };
  for (int32_t slot = 0; slot < engine_.spec().num_envs(); ++slot) {
    const Slot& saved = loaded.slots[slot];
    if (!loaded.opponents.empty()) {
      std::ranges::transform(saved.opponents(), opponents_->now(slot).begin(), agent_of);
      std::ranges::transform(saved.next_opponents(), opponents_->next(slot).begin(), agent_of);
    }
    RestoreMemories(slot, saved);
  }
  return absl::OkStatus();
}

}  // namespace xworld
