#include "eval/run/play.h"

#include <algorithm>
#include <numeric>
#include <string>
#include <vector>

#include "absl/log/check.h"
#include "base/status.h"

namespace xworld {
namespace {

absl::Status RecordEnded(Batch& batch, const Timestep& seen, std::span<const int32_t> slots,
                         std::span<const size_t> episode_in_slot, Played& played) {
  std::vector<int32_t> ended;
  for (int row = 0; row < seen.rows(); ++row) {
    if (seen.ending()[row] != v1::RUNNING) ended.push_back(slots[row]);
  }
  XW_ASSIGN_OR_RETURN(const std::vector<v1::GameState> states, batch.GetState(ended));
  if (states.size() != ended.size()) return absl::DataLossError("the server left out some states");
  for (size_t i = 0; i < ended.size(); ++i) {
    const v1::GameState& state = states[i];
    v1::EpisodeRecord& record = played.episodes[episode_in_slot[ended[i]]];
    record.set_episode_seed(state.episode_seed());
    record.set_score(state.score());
    record.set_ending(state.ending());
    record.set_last_frame(state.frame());
    record.set_contacts(state.contacts());
    if (state.has_last_contact()) *record.mutable_last_contact() = state.last_contact();
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Played> PlayEpisodes(Batch& batch, Agent& agent, std::span<const uint64_t> seeds,
                                    const std::function<absl::Status(int)>& on_ending) {
  CHECK(batch.spec().autoreset() != v1::SAME_STEP);
  Played played = {.episodes = std::vector<v1::EpisodeRecord>(seeds.size())};
  size_t started = std::min<size_t>(seeds.size(), batch.spec().num_envs());
  std::vector<size_t> episode_in_slot(started);
  std::iota(episode_in_slot.begin(), episode_in_slot.end(), 0);
  std::vector<int32_t> busy(episode_in_slot.begin(), episode_in_slot.end());  // Slots, by row.

  Timestep seen(batch.spec());
  Timestep fresh(batch.spec());
  std::string actions;
  XW_RETURN_IF_ERROR(batch.Reset(busy, seeds.first(started), seen));
  while (!busy.empty()) {
    XW_RETURN_IF_ERROR(agent.Peek(batch, busy));
    agent.Act(seen, actions);
    XW_RETURN_IF_ERROR(batch.Step(busy, actions, seen, nullptr));
    played.steps += seen.rows();

    if (seen.CountEnded() == 0) continue;
    XW_RETURN_IF_ERROR(RecordEnded(batch, seen, busy, episode_in_slot, played));

    // A slot whose episode ended takes the next seed, or leaves when there is none.
    std::vector<int32_t> refilled;
    std::vector<int> refilled_rows;
    int kept = 0;
    for (int row = 0; row < seen.rows(); ++row) {
      const int32_t slot = busy[row];
      if (seen.ending()[row] != v1::RUNNING) {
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
    if (on_ending) XW_RETURN_IF_ERROR(on_ending(static_cast<int>(started - busy.size())));
  }
  return played;
}

}  // namespace xworld
