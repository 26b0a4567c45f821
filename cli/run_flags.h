// The flags that `eval` and `race` have in common.

#ifndef XWORLD_CLI_RUN_FLAGS_H_
#define XWORLD_CLI_RUN_FLAGS_H_

#include "agents/registry.h"
#include "cli/command.h"
#include "cli/server_flags.h"
#include "env/batch/batch.h"
#include "rpc/client/evaluation.h"

namespace xworld::cli {

inline void AddWhatToPlay(Flags& flags, EvaluationOptions& options) {
  flags.Add({"--agent", "NAME[,NAME]", ".xww or .onnx files, or the agents " + AgentNames()},
            options.agents);
  flags.AddConfig(options.config);
  flags.AddRepeatable(
      {"--set", "KEY=VALUE", "Change a key of the config, such as physics.grip=0.5"},
      options.settings);
  flags.Add({"--seed", "S", "Chooses the list of episodes"}, options.seed);
}

inline void AddWhereToPlay(Flags& flags, EvaluationOptions& options) {
  flags.Add({"--num-envs", "N", "Games at a time; the results do not depend on it"},
            options.num_envs, 1, kMaxStatesPerCall);
  flags.Add({"--out", "DIR", "Store the report and every episode's replay in this new folder"},
            options.out);
  flags.Add({"--resume", "", "Go on with the interrupted run in --out"}, options.resume);
  AddServerFlags(flags, options.server, "Use this running server instead of starting one");
}

}  // namespace xworld::cli

#endif  // XWORLD_CLI_RUN_FLAGS_H_
