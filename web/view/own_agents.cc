#include "web/view/own_agents.h"

#include <filesystem>
#include <utility>

#include "agents/agent.h"
#include "agents/registry.h"
#include "base/status.h"
#include "eval/run/training_folder.h"
#include "rpc/host/hosted_agent.h"

namespace xworld::web {

absl::StatusOr<NamedAgent> AgentOfRun(const std::string& name, const std::string& fingerprint) {
  if (RanInClient(name, fingerprint)) return Invalid("it ran in the client");
  if (std::error_code ignored;
      !IsBuiltInAgent(name) && !std::filesystem::is_regular_file(name, ignored)) {
    return Invalid("there is no such file, from the folder in which `xworld view` was started");
  }
  XW_ASSIGN_OR_RETURN(v1::Agent agent, ReadAgent(name));
  if (FingerprintOf(agent.has_file() ? agent.file() : BuiltInWeights(name)) != fingerprint) {
    return Invalid("it has changed since this run");
  }
  return NamedAgent{name, std::move(agent)};
}

std::optional<NamedAgent> AgentOfTraining(const ConfinedPath& root, const std::string& replay) {
  const std::filesystem::path path = replay;
  const std::filesystem::path policy = "checkpoints" / path.stem() / kPolicyFile;
  absl::StatusOr<std::string> file =
      root.Read((path.parent_path().parent_path() / policy).string(), kMaxAgentMebibytes);
  if (!file.ok()) return std::nullopt;
  NamedAgent named = {.name = policy};
  named.agent.set_file(*std::move(file));
  return named;
}

}  // namespace xworld::web
