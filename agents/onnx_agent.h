// The agent that runs an ONNX model.

#ifndef XWORLD_AGENTS_ONNX_AGENT_H_
#define XWORLD_AGENTS_ONNX_AGENT_H_

#include <cstdint>
#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "agents/agent.h"

namespace xworld {

std::string OnnxFingerprint(std::string_view model);

// Gives the most memory that the agent of a model may take, apart from its memories.
int64_t OnnxAgentBytes(std::string_view model, int threads);

// Refuses a damaged model, and one that does not fit batches like `spec`.
absl::StatusOr<std::unique_ptr<Agent>> MakeOnnxAgent(std::string_view model, const v1::Spec& spec,
                                                     int threads);

}  // namespace xworld

#endif  // XWORLD_AGENTS_ONNX_AGENT_H_
