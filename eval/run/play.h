// Plays a fixed list of seeds to the end. Taking the first episodes to finish instead would favour
// short ones.

#ifndef XWORLD_EVAL_RUN_PLAY_H_
#define XWORLD_EVAL_RUN_PLAY_H_

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "agents/agent.h"
#include "env/batch/batch.h"
#include "eval/report.pb.h"

namespace xworld {

struct Played {
  std::vector<v1::EpisodeRecord> episodes;  // In the order of the seeds.
  int64_t steps = 0;
};

// `batch` must not be in SAME_STEP mode. After each step that ends an episode, `on_ending` is told
// how many have ended in all; its error stops the play.
absl::StatusOr<Played> PlayEpisodes(Batch& batch, Agent& agent, std::span<const uint64_t> seeds,
                                    const std::function<absl::Status(int)>& on_ending = {});

}  // namespace xworld

#endif  // XWORLD_EVAL_RUN_PLAY_H_
