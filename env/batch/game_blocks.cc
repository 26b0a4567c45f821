#include "env/batch/game_blocks.h"

#include <array>
#include <bit>
#include <numeric>
#include <utility>

#include "base/status.h"

namespace xworld {
namespace {

// A game moves only within its group of this many blocks, so that threads can share the work.
constexpr int kGroupBlocks = 32;
constexpr LaneSet kWholeBlock = (1U << kBlockGames) - 1;

}  // namespace

GameBlocks::GameBlocks(int games, int players)
    : places_(games),
      slots_(games),
      rows_(games),
      chosen_((games + kBlockGames - 1) / kBlockGames),
      played_(chosen_.size()) {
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

void GameBlocks::Swap(int32_t place, int32_t other) {
  blocks_[place / kBlockGames].Swap(place % kBlockGames, blocks_[other / kBlockGames],
                                    other % kBlockGames);
  std::swap(slots_[place], slots_[other]);
  std::swap(rows_[place], rows_[other]);
  places_[slots_[place]] = place;
  places_[slots_[other]] = other;
}

// Empties the blocks with the fewest chosen games into those with the most.
void GameBlocks::Pack(int32_t first_block, int32_t end_block) {
  std::array<int32_t, kGroupBlocks> room;
  const std::span order(room.data(), end_block - first_block);
  std::iota(order.begin(), order.end(), first_block);
  std::ranges::sort(order, {}, [&](int32_t block) { return std::popcount(chosen_[block]); });
  for (auto from = order.begin(), to = order.end() - 1; from < to;) {
    const LaneSet free = Occupied(*to) & ~chosen_[*to];
    if (free == 0) {
      --to;
    } else if (chosen_[*from] == 0) {
      ++from;
    } else {
      const int lane = std::countr_zero(chosen_[*from]);
      const int hole = std::countr_zero(free);
      Swap(kBlockGames * *from + lane, kBlockGames * *to + hole);
      chosen_[*from] ^= 1U << lane;
      chosen_[*to] ^= 1U << hole;
    }
  }
}

void GameBlocks::Sort(int32_t first_block, int32_t end_block) {
  const int32_t end = std::min(kBlockGames * end_block, static_cast<int32_t>(slots_.size()));
  for (int32_t place = kBlockGames * first_block; place < end; ++place) {
    if (slots_[place] != place) Swap(place, places_[place]);
  }
}

void GameBlocks::Gather(ThreadPool& pool) {
  const bool after_all = std::exchange(all_played_, all_chosen_);
  if (all_chosen_ && in_order_) return;
  const auto played_too = [](LaneSet chosen, LaneSet played) { return (chosen & ~played) == 0; };
  if (all_chosen_ || (!after_all && std::ranges::equal(chosen_, played_, played_too))) {
    in_order_ = false;
    pool.For(static_cast<int>(blocks_.size()), kGroupBlocks,
             [&](int begin, int end) { all_chosen_ ? Sort(begin, end) : Pack(begin, end); });
    in_order_ = all_chosen_;
    ListVisited();
  }
  played_ = chosen_;
}

}  // namespace xworld
