#include "rpc/service/batch_agents.h"

#include <algorithm>

#include "agents/joint_policy.h"
#include "base/cancel_scope.h"
#include "base/status.h"
#include "rpc/service/rollout.h"

namespace xworld {
namespace {

constexpr int64_t kBytesAdvisedAtOnce = 16 << 20;

}  // namespace

Memories* KeptAgent::memories() {
  if (spare.memories) return &*spare.memories;
  return hosted.agent != nullptr ? hosted.agent->memories() : nullptr;
}

void KeptAgent::Replace(HostedAgent next) {
  if (next.agent != nullptr) {
    if (Memories* own = memories(); own != nullptr && !spare.memories) {
      spare = {std::move(hosted.memory_of_games), std::move(*own)};
    }
    hosted = std::move(next);
  }
  if (hosted.agent->memories() != nullptr) spare = {};
}

absl::StatusOr<HostedAgent> BatchAgents::LoadSuccessor(KeptAgent& last, const v1::Agent& wanted) {
  HostedAgent next;
  if (wanted.source_case() != v1::Agent::SOURCE_NOT_SET || last.hosted.agent == nullptr) {
    XW_ASSIGN_OR_RETURN(next, MakeAgent(wanted, engine_.spec(), host_));
  }
  const Memories* from = last.memories();
  Memories* to = (next.agent != nullptr ? next : last.hosted).agent->memories();
  if (from != nullptr && to != nullptr && from != to && from->bytes() == to->bytes()) *to = *from;
  return next;
}

absl::Status BatchAgents::Advise(const v1::AdviseRequest& call, Answer& answer) {
  XW_ASSIGN_OR_RETURN(HostedAgent next, LoadSuccessor(adviser_, call.agent()));
  const HostedAgent& adviser = next.agent != nullptr ? next : adviser_.hosted;

  XW_ASSIGN_OR_RETURN(Engine::Slots games, engine_.Select(GamesOf(call)));
  const int64_t at_once = std::min(std::ssize(games), kBytesAdvisedAtOnce / adviser.BytesToAct());
  XW_ASSIGN_OR_RETURN(const Quota::Share scratch,
                      host_.Reserve({.bytes = at_once * adviser.BytesToAct()}));
  JointPolicy joint_policy(engine_);
  const auto everywhere = [&](int32_t /*slot*/, int /*player*/) { return adviser.agent.get(); };
  std::string& all = *answer.response.mutable_advice()->mutable_actions();
  for (Moves moves; !games.empty(); all += moves.actions) {
    CancelScope::Check();
    const Engine::Slots some = games.first(std::min(std::ssize(games), at_once));
    games = games.subspan(some.size());
    XW_RETURN_IF_ERROR(
        joint_policy.Act(some, PlayersShown(engine_.spec()), everywhere, /*temperature=*/0, moves));
  }
  adviser_.Replace(std::move(next));
  return absl::OkStatus();
}

void BatchAgents::Reclaim(Answer& old) {
  spare_ = {};
  if (old.response.results().rollout_steps() == 0) return;
  spare_.tensors.Swap(old.response.mutable_results()->mutable_tensors());
  spare_.memory = std::move(old.memory);
}

absl::Status BatchAgents::PlayRollout(const v1::RolloutRequest& call, bool compress_pixels,
                                      BatchRecording& recording, Answer& answer) {
  XW_ASSIGN_OR_RETURN(const int64_t bytes, CheckRollout(call, engine_));
  Tensors spare = std::exchange(spare_, {}).tensors;
  XW_ASSIGN_OR_RETURN(answer.memory, host_.Reserve({.bytes = bytes}));
  XW_ASSIGN_OR_RETURN(HostedAgent next, LoadSuccessor(driver_, call.agent()));
  const HostedAgent& driver = next.agent != nullptr ? next : driver_.hosted;
  XW_ASSIGN_OR_RETURN(const Quota::Share scratch,
                      host_.Reserve({.bytes = engine_.spec().num_envs() * driver.BytesToAct()}));
  v1::Results& results = *answer.response.mutable_results();
  Rollout rollout(call, engine_, *driver.agent, host_.pool, compress_pixels, results);
  XW_RETURN_IF_ERROR(rollout.Start(std::move(spare)));
  driver_.Replace(std::move(next));

  try {
    size_t replay_bytes = 0;
    for (int step = 0; step < call.steps(); ++step) {
      CancelScope::Check();
      const int ended = results.progress().ended_size();
      if (const absl::Status failure = rollout.Step(); !failure.ok()) {
        return absl::InternalError(absl::StrCat("the rollout failed after the games had moved ",
                                                results.rollout_steps(),
                                                " steps: ", failure.message()));
      }
      host_.steps += engine_.spec().num_envs();
      if (results.progress().ended_size() > ended) recording.FetchInto(results, replay_bytes);
    }
    rollout.Finish();
  } catch (const std::bad_alloc&) {
    return OutOfMemoryInMidCall();
  }
  results.set_draining(host_.draining);
  Quota::Reduce(answer.memory, static_cast<int64_t>(results.SpaceUsedLong()));
  return absl::OkStatus();
}

}  // namespace xworld
