#include "rpc/host/hosted_agent.h"

#include "agents/network.h"
#include "agents/onnx/model.h"
#include "agents/onnx_agent.h"
#include "agents/registry.h"
#include "base/status.h"
#include "base/utf8.h"

namespace xworld {
namespace {

absl::Status Load(const v1::Agent& agent, const v1::Spec& spec, Host& host, HostedAgent& hosted) {
  const std::string& file = agent.file();
  if (file.size() > kMaxAgentMebibytes << 20) {
    return Invalid("the file is over the ", kMaxAgentMebibytes, " MiB limit");
  }
  if (!IsOnnx(file)) {
    XW_ASSIGN_OR_RETURN(hosted.memory, host.Reserve({.bytes = (1 << 20) + 3 * std::ssize(file)}));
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
  XW_ASSIGN_OR_RETURN(hosted.memory, host.Reserve({.bytes = OnnxAgentBytes(file, threads)}));
  XW_ASSIGN_OR_RETURN(hosted.agent, MakeOnnxAgent(file, spec, threads));
  return absl::OkStatus();
}

}  // namespace

v1::Agent BuiltInAgent(std::string_view name) {
  v1::Agent agent;
  agent.set_name(name);
  return agent;
}

absl::StatusOr<v1::Agent> ReadAgent(const std::string& name) {
  XW_ASSIGN_OR_RETURN(std::optional<std::string> file, ReadAgentFile(name));
  if (!file) return BuiltInAgent(AsUtf8(name));
  v1::Agent agent;
  agent.set_file(*std::move(file));
  return agent;
}

int64_t HostedAgent::BytesToAct() const {
  return BytesOf({.game_copies = agent->SeesTrueState() ? 1 : 0, .result_rows = 1}, view);
}

absl::StatusOr<HostedAgent> MakeAgent(const v1::Agent& agent, const v1::Spec& spec, Host& host) {
  HostedAgent hosted;
  XW_RETURN_IF_ERROR(Load(agent, spec, host, hosted));
  if (const Memories* memories = hosted.agent->memories()) {
    XW_ASSIGN_OR_RETURN(hosted.memory_of_games,
                        host.Reserve({.bytes = spec.num_envs() * memories->BytesPerGame()}));
  }
  hosted.view = ViewOf(*hosted.agent, spec);
  return hosted;
}

absl::StatusOr<HostedAgent> MakeRacer(const v1::Agent& agent, v1::Spec spec, Host& host) {
  absl::StatusOr<HostedAgent> made = MakeAgent(agent, spec, host);
  if (!absl::IsInvalidArgument(made.status()) || spec.config().action() == Config::DISCRETE) {
    return made;
  }
  spec.mutable_config()->set_action(Config::DISCRETE);
  absl::StatusOr<HostedAgent> discrete = MakeAgent(agent, spec, host);
  return discrete.ok() ? std::move(discrete) : std::move(made);
}

}  // namespace xworld
