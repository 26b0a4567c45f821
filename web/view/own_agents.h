// Finds the agent that drove a replay. A run keeps only its name and its fingerprint.

#ifndef XWORLD_WEB_VIEW_OWN_AGENTS_H_
#define XWORLD_WEB_VIEW_OWN_AGENTS_H_

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "rpc/analysis.pb.h"
#include "web/view/confined_path.h"

namespace xworld::web {

struct NamedAgent {
  std::string name;
  v1::Agent agent;
};

// The name is a built-in's, or a path from the current folder. It refuses an agent that has changed
// since its run, or that ran in the client.
absl::StatusOr<NamedAgent> AgentOfRun(const std::string& name, const std::string& fingerprint);

// Returns the policy that drove this replay of a training run, if it is one.
std::optional<NamedAgent> AgentOfTraining(const ConfinedPath& root, const std::string& replay);

}  // namespace xworld::web

#endif  // XWORLD_WEB_VIEW_OWN_AGENTS_H_
