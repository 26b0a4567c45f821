#include "rpc/service/agents.h"

#include <map>
#include "agents/network.h"
#include "agents/onnx/model.h"
#include "agents/onnx_agent.h"
#include "agents/registry.h"
#include "base/status.h"
#include "configs/loader.h"
#include "env/batch/state.h"
#include "eval/run/plan.h"
#include "eval/run/sweep.h"
#include "rpc/service/memory.h"

namespace xworld {
namespace {

absl::Status Load(const v1::Agent& agent, const v1::Spec& spec, Host& host, HostedAgent& hosted) {
  const std::string& file = agent.file();
  if (file.size() > kMaxAgentMebibytes << 20) {
    return Invalid("the file is over the ", kMaxAgentMebibytes, " MiB limit");
  }
  if (!IsOnnx(file)) {
    XW_ASSIGN_OR_RETURN(hosted.memory, host.memory.Take((1 << 20) + 3 * std::ssize(file)));
    XW_ASSIGN_OR_RETURN(hosted.agent, agent.has_file()
                                          ? MakeNetworkAgent(file, spec, host.pool)
                                          : MakeBuiltInAgent(agent.name(), spec, host.pool));
    return absl::OkStatus();
  }
  if (!host.options.allow_onnx) {
    return absl::PermissionDeniedError(
        "an ONNX model is a program, which this server runs only with --allow-onnx");
  }
  int threads = host.pool.threads();  // Each takes memory, and one model must leave room for more.
  while (threads > 1 && OnnxAgentBytes(file, threads) > host.memory.limit() / 8) --threads;
  XW_ASSIGN_OR_RETURN(hosted.memory, host.memory.Take(OnnxAgentBytes(file, threads)));
  XW_ASSIGN_OR_RETURN(hosted.agent, MakeOnnxAgent(file, spec, threads));
  return absl::OkStatus();
}

}  // namespace

int64_t HostedAgent::BytesToAct() const {
  return ResultBytesPerGame(view) + (agent->SeesTrueState() ? kBytesPerCopy : 0);
}

absl::StatusOr<HostedAgent> MakeAgent(const v1::Agent& agent, const v1::Spec& spec, Host& host) {
  HostedAgent hosted;
  XW_RETURN_IF_ERROR(Load(agent, spec, host, hosted));
  XW_ASSIGN_OR_RETURN(hosted.memory_of_games,
                      host.memory.Take(spec.num_envs() * hosted.agent->MemoryPerGame()));
  hosted.view =
      MakeSpec(ReadAs(spec.config(), hosted.agent->Sees()), spec.num_envs(), spec.autoreset());
  return hosted;
}

namespace {

// Checks the agents against the plan's config, and gives that the observation which they need.
absl::Status DescribeAgents(const v1::PlanEvaluationRequest& call, Host& host, v1::Plan& plan) {
  Config& config = *plan.mutable_config();
  const v1::Spec spec = MakeSpec(ReadAs(config, Config::BOTH), 1, v1::DISABLED);
  for (int i = 0; i < call.agents_size(); ++i) {
    v1::Plan::Agent& planned = *plan.mutable_agents(i);
    const absl::StatusOr<HostedAgent> hosted = MakeAgent(call.agents(i), spec, host);
    XW_RETURN_IF_ERROR(call.agents(i).has_file() ? Within(planned.name(), hosted.status())
                                                 : hosted.status());
    const Agent& agent = *hosted->agent;
    planned.set_fingerprint(agent.Fingerprint());
    planned.set_sees_true_state(agent.SeesTrueState());
    config.set_observation(i == 0 || agent.Sees() == config.observation() ? agent.Sees()
                                                                          : Config::BOTH);
  }
  return absl::OkStatus();
}

// All that an agent may be unfit for.
std::string BatchKeys(const Config& config) {
  return ConfigOf(RecipeOf(DefaultConfig()), config).SerializeAsString();
}

}  // namespace

absl::StatusOr<std::vector<v1::Plan>> MakePlans(const v1::PlanEvaluationRequest& call, Host& host) {
  v1::Plan wanted = call.plan();
  wanted.clear_point();
  XW_ASSIGN_OR_RETURN(*wanted.mutable_config(), MergeConfigs(call.config_texts(), wanted.config()));
  std::vector<v1::Plan> plans;
  if (!call.tournament()) {
    XW_ASSIGN_OR_RETURN(plans, MakePlans(wanted, call.suite()));
  } else if (call.suite().empty() && call.sweep().empty()) {
    XW_ASSIGN_OR_RETURN(plans.emplace_back(), MakeTournament(wanted));
  } else {
    return Invalid("a tournament can have no suite and no sweep");
  }
  if (!call.sweep().empty()) {
    if (!call.suite().empty()) return Invalid("a suite fixes its configs, so it cannot be swept");
    XW_ASSIGN_OR_RETURN(plans, SweepPlans(plans[0], call.sweep()));
  }
  if (call.agents().empty()) return plans;

  if (call.agents_size() != wanted.agents_size()) return Invalid("the plan must name each agent");
  std::map<std::string, const v1::Plan*> described;
  for (v1::Plan& plan : plans) {
    const auto [alike, is_new] = described.emplace(BatchKeys(plan.config()), &plan);
    if (is_new) XW_RETURN_IF_ERROR(DescribeAgents(call, host, plan));
    *plan.mutable_agents() = alike->second->agents();
    plan.mutable_config()->set_observation(alike->second->config().observation());
  }
  return plans;
}

}  // namespace xworld
