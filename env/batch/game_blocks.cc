#include "env/batch/game_blocks.h"

#include <array>
#include <bit>
#include <numeric>
#include <utility>

#include "base/status.h"
#include "env/simd/swap_games.h"

namespace xworld {
namespace {

// A game moves only within its group of this many blocks, so that threads can share the work.
constexpr int kGroupBlocks = 32;
// To move more games than this out of a part costs more than one step of that part.
constexpr int kMostMovedForOneStep = 4;
constexpr LaneSet kWholeBlock = (1U << kBlockGames) - 1;

}  // namespace

GameBlocks::GameBlocks(int games, int players)
    : places_(games),
      slots_(games),
      rows_(games),
      chosen_((games + kBlockGames - 1) / kBlockGames),
      last_played_(chosen_.size()) {
  blocks_.reserve(chosen_.size());
  while (blocks_.size() < chosen_.size()) blocks_.emplace_back(players);
  std::iota(places_.begin(), places_.end(), 0);
  slots_ = places_;
  visited_.reserve(blocks_.size());
}

LaneSet GameBlocks::Occupied(int32_t block) const {
  return (1U << std::min<int64_t>(std::ssize(slots_) - int64_t{kBlockGames} * block, kBlockGames)) -
         1;
}

BlockSelection GameBlocks::MakeSelection(int32_t block, int32_t upcoming, LaneSet chosen) {
  const size_t first = size_t{kBlockGames} * block;
  return {.block = blocks_[block],
          .upcoming = blocks_[upcoming],
          .chosen = chosen,
          .others = Occupied(block) & ~chosen,
          .slots = &slots_[first],
          .rows = all_chosen_ ? &slots_[first] : &rows_[first],
          .in_order = all_chosen_ && in_order_ && chosen == kWholeBlock};
}

absl::Status GameBlocks::Choose(Games games) {
  if (std::exchange(all_chosen_, !games) && !games) return absl::OkStatus();
  for (int32_t block = 0; block < std::ssize(blocks_); ++block) {
    chosen_[block] = games ? 0 : Occupied(block);
  }
  for (int32_t row = 0; games && row < std::ssize(*games); ++row) {
    const int32_t slot = (*games)[row];
    if (slot < 0 || slot >= std::ssize(places_)) {
      return Invalid("there is no game ", slot, " in a batch of ", places_.size());
    }
    LaneSet& chosen = chosen_[BlockOf(slot)];
    if ((chosen >> LaneOf(slot) & 1) != 0) return Invalid("game ", slot, " is listed twice");
    chosen |= 1U << LaneOf(slot);
    rows_[places_[slot]] = row;
  }
  ListVisited();
  return absl::OkStatus();
}

void GameBlocks::ListVisited() {
  visited_.clear();
  for (int32_t block = 0; block < std::ssize(blocks_); ++block) {
    if (chosen_[block] != 0) visited_.push_back(block);
  }
}

void GameBlocks::Swap(int32_t block, LaneSet lanes, int32_t other, LaneSet others_lanes) {
  SwapGames(blocks_[block], lanes, blocks_[other], others_lanes);
  ForEach(lanes, [&](int lane) {
    const int32_t place = kBlockGames * block + lane;
    const int32_t partner = kBlockGames * other + std::countr_zero(others_lanes);
    others_lanes &= others_lanes - 1;
    std::swap(slots_[place], slots_[partner]);
    std::swap(rows_[place], rows_[partner]);
    places_[slots_[place]] = place;
    places_[slots_[partner]] = partner;
  });
}

// Empties each of the parts with the fewest chosen games into the fullest one that has room for all
// of them.
void GameBlocks::Pack(int32_t first_block, int32_t end_block) {
  struct Part {
    int count;
    int32_t block;
    LaneSet lanes;
  };
  std::array<Part, size_t{kGroupBlocks} * kBlockGames> parts;
  auto end = parts.begin();
  const int width = PartLanes();
  // A choice that only shrinks, as at the end of an evaluation, will last for many steps.
  bool lasts = true;
  for (int32_t block = first_block; block < end_block; ++block) {
    lasts &= (chosen_[block] & ~last_played_[block]) == 0;
    for (int at = 0; at < kBlockGames; at += width) {
      const LaneSet lanes = ((1U << width) - 1) << at & Occupied(block);
      const int count = std::popcount(chosen_[block] & lanes);
      if (count > 0) *end++ = {count, block, lanes};
    }
  }
  std::ranges::sort(parts.begin(), end, {}, &Part::count);
  for (auto from = parts.begin();
       end - from > 1 && (lasts || from->count <= kMostMovedForOneStep);) {
    const Part& to = *(end - 1);
    LaneSet holes = to.lanes & ~chosen_[to.block];
    if (std::popcount(holes) < from->count) {
      --end;
      continue;
    }
    while (std::popcount(holes) > from->count) holes &= holes - 1;
    const LaneSet moving = chosen_[from->block] & from->lanes;
    Swap(from->block, moving, to.block, holes);
    chosen_[from->block] ^= moving;
    chosen_[to.block] ^= holes;
    ++from;
  }
}

void GameBlocks::Sort(int32_t first_block, int32_t end_block) {
  const int32_t end = std::min(kBlockGames * end_block, static_cast<int32_t>(slots_.size()));
  for (int32_t slot = kBlockGames * first_block; slot < end; ++slot) {
    if (places_[slot] == slot) continue;
    Swap(slot / kBlockGames, 1U << slot % kBlockGames, BlockOf(slot), 1U << LaneOf(slot));
  }
}

void GameBlocks::Gather(ThreadPool& pool) {
  const bool after_all = std::exchange(all_played_, all_chosen_);
  if (all_chosen_ ? in_order_ : after_all) return;
  in_order_ = false;
  pool.For(static_cast<int>(blocks_.size()), kGroupBlocks,
           [&](int begin, int end) { all_chosen_ ? Sort(begin, end) : Pack(begin, end); });
  in_order_ = all_chosen_;
  last_played_ = chosen_;
  ListVisited();
}

}  // namespace xworld
