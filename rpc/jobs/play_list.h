// Has a list of episodes played: by agents in the server, or by the job's client.

#ifndef XWORLD_RPC_JOBS_PLAY_LIST_H_
#define XWORLD_RPC_JOBS_PLAY_LIST_H_

#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "rpc/jobs/job.h"

namespace xworld {

// It is given the episodes as they end, and may take them apart.
using TakeEpisodes = absl::FunctionRef<absl::Status(std::span<v1::Episode>)>;

struct Drivers {
  std::vector<const v1::Agent*> agents;
  // In races this has, for each seed, the index of each player's agent.
  std::vector<int32_t> seating;
};

// With 0 for `num_envs`, it plays the default number of games at a time.
absl::Status PlayList(const v1::EpisodeList& list, const Drivers& drivers, int num_envs, Host& host,
                      TakeEpisodes take);

// Each of the list's episodes comes exactly once, but what it holds is not checked.
absl::Status PlayListInClient(const v1::EpisodeList& list, JobClient& client, TakeEpisodes take);

}  // namespace xworld

#endif  // XWORLD_RPC_JOBS_PLAY_LIST_H_
