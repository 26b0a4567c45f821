// What a block's chosen games are given in a step, and what they give. Each row of actions or
// results holds one or more players, one after another.

#ifndef XWORLD_ENV_BATCH_RESULTS_H_
#define XWORLD_ENV_BATCH_RESULTS_H_

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "absl/status/status.h"
#include "env/batch/game_blocks.h"
#include "env/batch/timestep.h"
#include "env/simd/kernels.h"

namespace xworld {

// Refuses actions for `slots` that are too few, too many or out of range.
absl::Status CheckActions(const v1::Spec& spec, std::span<const int32_t> slots,
                          std::string_view actions);

// `actions` have been checked, and have `players` in each row.
void ReadControls(const BlockSelection& selection, v1::Config::Action kind,
                  std::string_view actions, int players, int player, Row<Controls>& controls);

// Writes all results but the earnings and the pixels, for the players from `first_player` on.
void Describe(const BlockSelection& selection, const Kernels& kernels, v1::Config::Dtype dtype,
              int first_player, Timestep& results);

// Sets the reward, the terms and the cost to 0 in every row.
void ClearEarnings(Timestep& results);

// How the players stood before a step.
class RewardBaseline {
 public:
  RewardBaseline(const Block& block, int players);

  // Call this after Describe(). It writes the rewards, and leaves the flags set only for the
  // players that have ended in this step.
  void WriteRewards(const BlockSelection& selection, Timestep& results) const;

  // Call this after WriteRewards(), if terms were counted. It fills in the other terms, adds the
  // counted ones to the rewards, and writes the terms and the cost.
  void WriteTerms(const BlockSelection& selection, std::span<TermRows> terms,
                  Timestep& results) const;

 private:
  struct Entry {
    std::array<double, kBlockGames> score;
    std::array<int32_t, kBlockGames> contacts;
    LaneSet ended;
  };

  std::array<Entry, kMaxPlayers> entries_;
};

}  // namespace xworld

#endif  // XWORLD_ENV_BATCH_RESULTS_H_
