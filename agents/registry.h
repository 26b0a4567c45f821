// The built-in agents, by name.

#ifndef XWORLD_AGENTS_REGISTRY_H_
#define XWORLD_AGENTS_REGISTRY_H_

#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "agents/agent.h"
#include "base/thread_pool.h"

namespace xworld {

// Lists the built-in agents, for help texts and errors.
std::string AgentNames();

bool IsBuiltInAgent(const std::string& name);

// A policy in the client has no fingerprint, unless it is named like a built-in agent. Then it has
// this one, which tells it from that agent.
inline constexpr std::string_view kNamesakeFingerprint = "client";

// Says whether the agent that a run names was a policy in the client.
bool RanInClient(const std::string& name, std::string_view fingerprint);

// Makes the built-in agent called `name`, for batches like `spec`, which have the state
// observation.
absl::StatusOr<std::unique_ptr<Agent>> MakeBuiltInAgent(const std::string& name,
                                                        const v1::Spec& spec, ThreadPool& pool);

// Gives the weights file of a built-in agent, or nothing if it has none.
std::string_view BuiltInWeights(std::string_view name);

// Gives the Fingerprint() of the agent of a file, or nothing if the file is no agent's.
std::string FingerprintOf(std::string_view file);

// Reads a file. An ONNX model gets the data of the files that it names.
absl::StatusOr<std::string> ReadWithItsData(const std::string& path);

// Reads the file that a user means by `name`, or gives nothing if that is a built-in's name.
absl::StatusOr<std::optional<std::string>> ReadAgentFile(const std::string& name);

}  // namespace xworld

#endif  // XWORLD_AGENTS_REGISTRY_H_
