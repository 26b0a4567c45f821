// An agent that sees the true state, and searches by forking it. It shows how much is left to
// learn.

#ifndef XWORLD_AGENTS_PLANNER_H_
#define XWORLD_AGENTS_PLANNER_H_

#include <memory>

#include "absl/status/statusor.h"
#include "agents/agent.h"
#include "base/thread_pool.h"

namespace xworld {

absl::StatusOr<std::unique_ptr<Agent>> MakePlanner(const v1::Spec& spec, ThreadPool& pool);

}  // namespace xworld

#endif  // XWORLD_AGENTS_PLANNER_H_
