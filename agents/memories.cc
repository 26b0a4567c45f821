#include "agents/memories.h"

namespace xworld {

Memories::Memories(const v1::Spec& spec, size_t bytes)
    : bytes_(bytes), players_(Players(spec.config())), skip_(spec.config().frame_skip()) {}

const Memories::Entry* Memories::Find(const Engine& engine, int32_t slot, int player) const {
  if (entries_.empty()) return nullptr;
  const Entry& entry = entries_[slot * players_ + player];
  const int32_t age = engine.frame(slot) - entry.frame;
  return entry.game == engine.game_number(slot) && age >= 0 && age <= skip_ ? &entry : nullptr;
}

Memories::Entry& Memories::Claim(const Engine& engine, int32_t slot, int player, int32_t frame) {
  entries_.resize(static_cast<size_t>(engine.spec().num_envs()) * players_);
  Entry& entry = entries_[slot * players_ + player];
  entry.game = engine.game_number(slot);
  entry.frame = frame;
  return entry;
}

void Memories::Recall(const Engine& engine, int32_t slot, int player, std::string& out) const {
  if (const Entry* entry = Find(engine, slot, player)) {
    out += entry->frame == engine.frame(slot) ? entry->fed : entry->next;
  } else {
    out.append(bytes_, '\0');
  }
}

void Memories::Keep(const Engine& engine, int32_t slot, int player, const char* fed,
                    const char* next) {
  Entry& entry = Claim(engine, slot, player, engine.frame(slot));
  entry.fed.assign(fed, bytes_);
  entry.next.assign(next, bytes_);
}

std::optional<Memories::Saved> Memories::Save(const Engine& engine, int32_t slot,
                                              int player) const {
  const Entry* entry = Find(engine, slot, player);
  if (entry == nullptr) return std::nullopt;
  Saved saved;
  saved.set_player(player);
  saved.set_frame(entry->frame);
  saved.set_next(entry->next);
  if (entry->frame == engine.frame(slot)) saved.set_fed(entry->fed);
  return saved;
}

void Memories::Restore(const Engine& engine, int32_t slot, const Saved& saved) {
  Entry& entry = Claim(engine, slot, saved.player(), saved.frame());
  entry.next = saved.next();
  entry.fed = saved.fed();
  entry.fed.resize(bytes_);
}

}  // namespace xworld
