#include "eval/play.h"

#include <algorithm>
#include <numeric>
#include <string>
#include <vector>

#include "absl/log/check.h"
#include "configs/status.h"
#include "env/random.h"

namespace xworld {
namespace {

v1::EpisodeRecord RecordOf(const Timestep& results, int row) {
  v1::EpisodeRecord record;
  record.set_seed(results.episode_seed()[row]);
  record.set_score(results.score()[row]);
  record.set_ending(static_cast<v1::Ending>(results.ending()[row]));
  record.set_frames(results.frame()[row]);
  record.set_contacts(results.contacts()[row]);
  return record;
}

}  // namespace

std::vector<uint64_t> EvaluationSeeds(uint64_t seed, int episodes) {
  std::vector<uint64_t> seeds(episodes);
  for (int i = 0; i < episodes; ++i) seeds[i] = EvaluationSeed(seed, i);
  return seeds;
}

absl::StatusOr<Played> PlayEpisodes(Batch& batch, Agent& agent, std::span<const uint64_t> seeds,
                                    const std::function<void(int)>& progress) {
  CHECK(batch.spec().autoreset() != v1::SAME_STEP);
  Played played = {.episodes = std::vector<v1::EpisodeRecord>(seeds.size())};
  size_t started = std::min<size_t>(seeds.size(), batch.spec().num_games());
  std::vector<size_t> episode_in_slot(started);
  std::iota(episode_in_slot.begin(), episode_in_slot.end(), 0);
  std::vector<int32_t> busy(episode_in_slot.begin(), episode_in_slot.end());  // Slots, by row.

  Timestep seen(batch.spec());
  Timestep fresh(batch.spec());
  std::string actions;
  XW_RETURN_IF_ERROR(batch.Reset(busy, seeds.first(started), seen));
  while (!busy.empty()) {
    agent.Act(seen, actions);
    XW_RETURN_IF_ERROR(batch.Step(busy, actions, seen, nullptr));
    played.steps += seen.rows();

    // A slot whose episode ended takes the next seed, or leaves when there is none.
    std::vector<int32_t> refilled;
    std::vector<int> refilled_rows;
    int kept = 0;
    for (int row = 0; row < seen.rows(); ++row) {
      const int32_t slot = busy[row];
      if (seen.ending()[row] != v1::RUNNING) {
        played.episodes[episode_in_slot[slot]] = RecordOf(seen, row);
        if (started == seeds.size()) continue;
        episode_in_slot[slot] = started++;
        refilled.push_back(slot);
        refilled_rows.push_back(kept);
      }
      if (kept != row) seen.CopyRow(kept, seen, row);
      busy[kept++] = slot;
    }
    busy.resize(kept);
    seen.Resize(kept);
    if (!refilled.empty()) {
      XW_RETURN_IF_ERROR(batch.Reset(refilled, seeds.first(started).last(refilled.size()), fresh));
      for (int i = 0; i < fresh.rows(); ++i) seen.CopyRow(refilled_rows[i], fresh, i);
    }
    if (progress) progress(static_cast<int>(started - busy.size()));
  }
  return played;
}

}  // namespace xworld
