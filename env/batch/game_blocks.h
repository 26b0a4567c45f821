// A batch's games in their blocks. A block costs nearly the same however few of its games play, so
// games that play without the others are moved together.

#ifndef XWORLD_ENV_BATCH_GAME_BLOCKS_H_
#define XWORLD_ENV_BATCH_GAME_BLOCKS_H_

#include <algorithm>
#include <cstdint>
#include <vector>

#include "base/huge_pages.h"
#include "base/thread_pool.h"
#include "env/batch/batch.h"
#include "env/rules/endings.h"
#include "env/simd/block.h"

namespace xworld {

// The chosen games of one block.
struct BlockSelection {
  Block& block;
  const Block& upcoming;
  LaneSet chosen;
  LaneSet others;
  const int32_t* slots;  // This has each lane's slot.
  const int32_t* rows;   // This has each lane's place among the chosen games.
  bool in_order;         // All the lanes are chosen, and have rows that follow each other.
};

class GameBlocks {
 public:
  GameBlocks(int games, int players);

  Game Get(int32_t slot) const { return blocks_[BlockOf(slot)].Get(LaneOf(slot)); }
  void Put(int32_t slot, const Game& game) { blocks_[BlockOf(slot)].Put(LaneOf(slot), game); }
  bool Ended(int32_t slot, int player) const {
    return blocks_[BlockOf(slot)].player(player).ending[LaneOf(slot)] != Ending::kRunning;
  }
  bool Lost(int32_t slot) { return IsLost(blocks_[BlockOf(slot)][LaneOf(slot)], kPlayer); }
  int32_t Frame(int32_t slot) const { return blocks_[BlockOf(slot)].frame[LaneOf(slot)]; }
  uint64_t Seed(int32_t slot) const { return blocks_[BlockOf(slot)].seed[LaneOf(slot)]; }
  CarSet Present(int32_t slot) const { return blocks_[BlockOf(slot)].cached.present[LaneOf(slot)]; }

  // Chooses the games for Gather() and ForEachSelection(). Refuses a slot that does not exist, or
  // is listed twice.
  absl::Status Choose(Games games);

  // Before the chosen games play, moves them into few blocks. If all the batch's games are chosen,
  // they go back into their order, which is slower. So nothing moves right after such a step.
  void Gather(ThreadPool& pool);

  // Calls body(selection) on the pool, for each block that has a chosen game.
  void ForEachSelection(ThreadPool& pool, const auto& body) {
    // Nothing fetches a piece's first block ahead of time, so large batches get large pieces.
    const auto count = static_cast<int>(visited_.size());
    pool.For(count, 4 * std::clamp(count / (32 * pool.threads()), 1, 8), [&](int begin, int end) {
      for (int i = begin; i < end; ++i) {
        const int32_t block = visited_[i];
        body(MakeSelection(block, visited_[std::min(i + 1, count - 1)], chosen_[block]));
      }
    });
  }

 private:
  int32_t BlockOf(int32_t slot) const { return places_[slot] / kBlockGames; }
  int LaneOf(int32_t slot) const { return places_[slot] % kBlockGames; }
  LaneSet Occupied(int32_t block) const;
  BlockSelection MakeSelection(int32_t block, int32_t upcoming, LaneSet chosen);
  void ListVisited();
  void Swap(int32_t block, LaneSet lanes, int32_t other, LaneSet others_lanes);
  void Pack(int32_t first_block, int32_t end_block);
  void Sort(int32_t first_block, int32_t end_block);

  std::vector<Block, HugePageAllocator<Block>> blocks_;
  std::vector<int32_t> places_;       // This has each slot's place: kBlockGames * block + lane.
  std::vector<int32_t> slots_;        // This has each place's slot.
  std::vector<int32_t> rows_;         // This has each place's row, unless all games are chosen.
  std::vector<LaneSet> chosen_;       // This has each block's chosen lanes.
  std::vector<LaneSet> last_played_;  // It is `chosen_` as the last gathering left it.
  std::vector<int32_t> visited_;
  bool all_chosen_ = false;
  bool all_played_ = true;
  bool in_order_ = true;
};

}  // namespace xworld

#endif  // XWORLD_ENV_BATCH_GAME_BLOCKS_H_
