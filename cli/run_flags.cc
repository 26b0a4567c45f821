#include "cli/run_flags.h"

#include "absl/strings/str_join.h"
#include "agents/registry.h"
#include "base/status.h"
#include "base/utf8.h"
#include "cli/server_flags.h"
#include "configs/loader.h"
#include "env/batch/batch.h"
#include "rpc/host/hosted_agent.h"

namespace xworld::cli {

void RunFlags::AddWhatToPlay(Flags& flags) {
  flags.Add({"--agent", "NAME[,NAME]", ".xww or .onnx files, or the agents " + AgentNames()},
            agents);
  flags.AddConfig(config);
  flags.AddRepeatable(
      {"--set", "KEY=VALUE", "Change a key of the config, such as physics.grip=0.5"}, settings);
  flags.Add({"--seed", "S", "Chooses the list of episodes"}, seed);
}

void RunFlags::AddWhereToPlay(Flags& flags) {
  flags.Add({"--num-envs", "N", "Games at a time; the results do not depend on it"}, num_envs, 1,
            kMaxStatesPerCall);
  flags.Add({"--out", "DIR", "Store the report and the replays in this new folder"}, out);
  flags.Add({"--replays", "all|none|worst:N", "Which episodes' replays --out keeps"}, replays);
  flags.Add({"--resume", "", "Go on with the interrupted run in --out"}, resume);
  AddServerFlags(flags, server, "Use this running server instead of starting one");
  flags.AddJson(json);
}

absl::StatusOr<v1::StartJobRequest> RunFlags::MakeRequest() const {
  if (agents.empty()) return Invalid("--agent names no agent");
  if (resume && out.empty()) return Invalid("--resume needs the run's --out");
  v1::StartJobRequest request;
  v1::EvaluationJob& job = *request.mutable_evaluation();
  job.set_num_envs(num_envs);
  job.set_out(out);
  job.set_resume(resume);
  v1::Plan& plan = *job.mutable_plan();
  if (sets_config) {
    XW_ASSIGN_OR_RETURN(*plan.mutable_config(), ReadConfig(config));
  }
  for (const std::string& setting : settings) {
    XW_RETURN_IF_ERROR(ApplySetting(AsUtf8(setting), *plan.mutable_config()));
  }
  plan.set_config_name(AsUtf8(
      absl::StrCat(config, settings.empty() ? "" : " with ", absl::StrJoin(settings, ", "))));
  plan.set_seed(seed);
  plan.set_episodes(episodes);
  plan.set_replays(AsUtf8(replays));
  for (const std::string& name : agents) {
    XW_ASSIGN_OR_RETURN(*job.add_agents(), ReadAgent(name));
    plan.add_agents()->set_name(AsUtf8(name));
  }
  return request;
}

}  // namespace xworld::cli
