// Plays a fixed list of seeds to the end. Taking the first episodes to finish instead would favour
// short ones.

#ifndef XWORLD_EVAL_PLAY_H_
#define XWORLD_EVAL_PLAY_H_

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "agents/agent.h"
#include "env/batch.h"
#include "eval/report.pb.h"

namespace xworld {

inline constexpr int kMaxEpisodes = 1'000'000;

std::vector<uint64_t> EvaluationSeeds(uint64_t seed, int episodes);

struct Played {
  std::vector<v1::EpisodeRecord> episodes;  // In the order of the seeds.
  int64_t steps = 0;
};

// `batch` must not be in SAME_STEP mode. `progress` is told how many episodes have finished.
absl::StatusOr<Played> PlayEpisodes(Batch& batch, Agent& agent, std::span<const uint64_t> seeds,
                                    const std::function<void(int)>& progress = {});

}  // namespace xworld

#endif  // XWORLD_EVAL_PLAY_H_
