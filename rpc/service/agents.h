// The agents that requests bring.

#ifndef XWORLD_RPC_SERVICE_AGENTS_H_
#define XWORLD_RPC_SERVICE_AGENTS_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "agents/agent.h"
#include "base/thread_pool.h"
#include "rpc/analysis.pb.h"

namespace xworld {

absl::StatusOr<std::unique_ptr<Agent>> MakeAgent(const v1::Agent& agent, const v1::Spec& spec,
                                                 ThreadPool& pool);

// An upper estimate of the memory that it takes, without that for each game.
int64_t AgentBytes(const v1::Agent& agent);

// The plans of an evaluation.
absl::StatusOr<std::vector<v1::Plan>> MakePlans(const v1::PlanEvaluationRequest& call,
                                                ThreadPool& pool);

}  // namespace xworld

#endif  // XWORLD_RPC_SERVICE_AGENTS_H_
