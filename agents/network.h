// The agent that runs a weights file.

#ifndef XWORLD_AGENTS_NETWORK_H_
#define XWORLD_AGENTS_NETWORK_H_

#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "agents/agent.h"
#include "agents/weights_file.h"
#include "base/thread_pool.h"

namespace xworld {

// Refuses a damaged file, and weights that do not fit batches like `spec`.
absl::StatusOr<std::unique_ptr<Agent>> MakeNetworkAgent(std::string_view file, const v1::Spec& spec,
                                                        ThreadPool& pool);

}  // namespace xworld

#endif  // XWORLD_AGENTS_NETWORK_H_
