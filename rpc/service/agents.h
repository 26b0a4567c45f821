// The agents that requests bring.

#ifndef XWORLD_RPC_SERVICE_AGENTS_H_
#define XWORLD_RPC_SERVICE_AGENTS_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "agents/agent.h"
#include "rpc/analysis.pb.h"
#include "rpc/service/host.h"

namespace xworld {

struct HostedAgent {
  // An upper estimate of the memory that it takes to let the agent act in one game.
  int64_t BytesToAct() const;

  Quota::Share memory;
  Quota::Share memory_of_games;
  std::unique_ptr<Agent> agent;  // May be null.
  v1::Spec view;                 // Of the results that it acts on.
};

// For a batch with `spec`.
absl::StatusOr<HostedAgent> MakeAgent(const v1::Agent& agent, const v1::Spec& spec, Host& host);

// The plans of an evaluation.
absl::StatusOr<std::vector<v1::Plan>> MakePlans(const v1::PlanEvaluationRequest& call, Host& host);

}  // namespace xworld

#endif  // XWORLD_RPC_SERVICE_AGENTS_H_
