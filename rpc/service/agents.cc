#include "rpc/service/agents.h"

#include "agents/network.h"
#include "agents/registry.h"
#include "base/status.h"
#include "configs/loader.h"
#include "eval/run/plan.h"

namespace xworld {

absl::StatusOr<std::unique_ptr<Agent>> MakeAgent(const v1::Agent& agent, const v1::Spec& spec,
                                                 ThreadPool& pool) {
  if (!agent.has_file()) return MakeBuiltInAgent(agent.name(), spec, pool);
  if (agent.file().size() > kMaxWeightsMebibytes << 20) {
    return Invalid("the file is over the ", kMaxWeightsMebibytes, " MiB limit");
  }
  return MakeNetworkAgent(agent.file(), spec, pool);
}

int64_t AgentBytes(const v1::Agent& agent) { return (1 << 20) + 3 * std::ssize(agent.file()); }

absl::StatusOr<std::vector<v1::Plan>> MakePlans(const v1::PlanEvaluationRequest& call,
                                                ThreadPool& pool) {
  v1::Plan wanted = call.plan();
  XW_ASSIGN_OR_RETURN(*wanted.mutable_config(), MergeConfigs(call.config_texts(), wanted.config()));
  if (call.agents().empty()) return MakePlans(wanted, call.suite());

  XW_RETURN_IF_ERROR(CheckRange("the number of agents", call.agents_size(), 1, kMaxAgents));
  if (call.agents_size() != wanted.agents_size()) return Invalid("the plan must name each agent");
  XW_ASSIGN_OR_RETURN(*wanted.mutable_config(), Resolve(WithoutPixels(wanted.config())));
  const v1::Spec spec = MakeSpec(wanted.config(), 1, v1::DISABLED);
  for (int i = 0; i < call.agents_size(); ++i) {
    v1::Plan::Agent& planned = *wanted.mutable_agents(i);
    const absl::StatusOr<std::unique_ptr<Agent>> agent = MakeAgent(call.agents(i), spec, pool);
    XW_RETURN_IF_ERROR(call.agents(i).has_file() ? Within(planned.name(), agent.status())
                                                 : agent.status());
    planned.set_fingerprint((*agent)->Fingerprint());
    planned.set_sees_true_state((*agent)->SeesTrueState());
  }
  return MakePlans(wanted, call.suite());
}

}  // namespace xworld
