// What a recurrent agent carries through each player's episode.

#ifndef XWORLD_AGENTS_MEMORIES_H_
#define XWORLD_AGENTS_MEMORIES_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "env/batch/engine.h"
#include "env/checkpoint.pb.h"

namespace xworld {

// A memory belongs to the game that was in its slot when it was kept. It lapses when any other game
// is put there, even one of the same seed and frame, and after a step that the agent did not see.
class Memories {
 public:
  using Saved = v1::SlotAgents::Memory;

  // Each player's memory has this many `bytes`.
  Memories(const v1::Spec& spec, size_t bytes);

  size_t bytes() const { return bytes_; }
  int64_t BytesPerGame() const { return static_cast<int64_t>(2 * bytes_ + 128) * players_; }

  // Appends the memory for a step, which is all zeros if there is none. On the frame of the agent's
  // last step that is the same again, so asking twice changes nothing.
  void Recall(const Engine& engine, int32_t slot, int player, std::string& out) const;
  void Keep(const Engine& engine, int32_t slot, int player, const char* fed, const char* next);

  std::optional<Saved> Save(const Engine& engine, int32_t slot, int player) const;
  // Gives a memory of the right size to the game that is in the slot now.
  void Restore(const Engine& engine, int32_t slot, const Saved& saved);

 private:
  struct Entry {
    uint32_t game = 0;  // This is the engine's game_number(), which is never 0.
    int32_t frame = 0;
    std::string fed;
    std::string next;
  };

  const Entry* Find(const Engine& engine, int32_t slot, int player) const;
  Entry& Claim(const Engine& engine, int32_t slot, int player, int32_t frame);

  size_t bytes_;
  int players_;
  int skip_;
  std::vector<Entry> entries_;  // They are ordered by slot, and then by player.
};

}  // namespace xworld

#endif  // XWORLD_AGENTS_MEMORIES_H_
