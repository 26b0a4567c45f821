// The flags that `eval` and `race` have in common, and the job that they describe.

#ifndef XWORLD_CLI_RUN_FLAGS_H_
#define XWORLD_CLI_RUN_FLAGS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/command.h"
#include "rpc/client/dial.h"
#include "rpc/job.pb.h"

namespace xworld::cli {

struct RunFlags {
  void AddWhatToPlay(Flags& flags);
  void AddWhereToPlay(Flags& flags);

  // It reads the config's and the agents' files.
  absl::StatusOr<v1::StartJobRequest> MakeRequest() const;

  std::vector<std::string> agents;
  int episodes = 0;
  std::string config = "normal";
  bool sets_config = true;            // The default preset must not win over a scenario's keys.
  std::vector<std::string> settings;  // Each is KEY=VALUE, on top of the config.
  uint64_t seed = 0;
  int num_envs = 1024;
  std::string out;
  std::string replays = "all";
  bool resume = false;
  ServerChoice server;
  bool json = false;
};

}  // namespace xworld::cli

#endif  // XWORLD_CLI_RUN_FLAGS_H_
