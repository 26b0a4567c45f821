// The agents that requests bring.

#ifndef XWORLD_RPC_HOST_HOSTED_AGENT_H_
#define XWORLD_RPC_HOST_HOSTED_AGENT_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "agents/agent.h"
#include "rpc/analysis.pb.h"
#include "rpc/host/host.h"

namespace xworld {

v1::Agent BuiltInAgent(std::string_view name);

// `name` is a built-in's, or the path of a file on this machine.
absl::StatusOr<v1::Agent> ReadAgent(const std::string& name);

struct HostedAgent {
  // Returns an upper estimate of the memory that it takes to let the agent act in one game.
  int64_t BytesToAct() const;

  Quota::Share memory;
  Quota::Share memory_of_games;
  std::unique_ptr<Agent> agent;  // May be null.
  v1::Spec view;                 // This describes the results that it acts on.
};

// Loads an agent for a batch with `spec`.
absl::StatusOr<HostedAgent> MakeAgent(const v1::Agent& agent, const v1::Spec& spec, Host& host);

// Loads an agent for a race, which may have discrete actions among continuous ones.
absl::StatusOr<HostedAgent> MakeRacer(const v1::Agent& agent, v1::Spec spec, Host& host);

}  // namespace xworld

#endif  // XWORLD_RPC_HOST_HOSTED_AGENT_H_
