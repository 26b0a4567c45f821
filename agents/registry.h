// The built-in drivers, by name.

#ifndef XWORLD_AGENTS_REGISTRY_H_
#define XWORLD_AGENTS_REGISTRY_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "agents/agent.h"

namespace xworld {

// For help texts and errors.
std::string AgentNames();

// The built-in driver called `name`, or the one in that weights file, for batches like `spec`.
absl::StatusOr<std::unique_ptr<Agent>> MakeAgent(const std::string& name, const v1::Spec& spec);

}  // namespace xworld

#endif  // XWORLD_AGENTS_REGISTRY_H_
