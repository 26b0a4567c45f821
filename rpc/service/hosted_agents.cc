// A hosted batch's calls in which an agent advises, plays a rollout or becomes an opponent.

#include <algorithm>
#include <utility>

#include "agents/joint_policy.h"
#include "base/cancel_scope.h"
#include "base/status.h"
#include "rpc/service/hosted_batch.h"
#include "rpc/service/memory.h"
#include "rpc/service/rollout.h"

namespace xworld {
namespace {

constexpr int64_t kBytesAdvisedAtOnce = 16 << 20;

}  // namespace

absl::StatusOr<HostedAgent> HostedBatch::Succeed(const HostedAgent& last, const v1::Agent& wanted) {
  if (wanted.source_case() == v1::Agent::SOURCE_NOT_SET && last.agent != nullptr) {
    return HostedAgent();
  }
  XW_ASSIGN_OR_RETURN(HostedAgent next, MakeAgent(wanted, spec(), host_));
  if (last.agent != nullptr) next.agent->TakeOver(*last.agent);
  return next;
}

absl::Status HostedBatch::Apply(const v1::AdviseRequest& call, Answer& answer) {
  v1::Agent wanted;
  if (!call.agent().empty() && call.agent() != adviser_name_) wanted.set_name(call.agent());
  if (!call.agent_file().empty()) wanted.set_file(call.agent_file());
  XW_ASSIGN_OR_RETURN(HostedAgent next, Succeed(adviser_, wanted));
  const HostedAgent& adviser = next.agent != nullptr ? next : adviser_;

  XW_ASSIGN_OR_RETURN(Engine::Slots games, engine_->Select(GamesOf(call)));
  const int64_t at_once = std::min(std::ssize(games), kBytesAdvisedAtOnce / adviser.BytesToAct());
  XW_ASSIGN_OR_RETURN(const Quota::Share scratch,
                      host_.memory.Take(at_once * adviser.BytesToAct()));
  JointPolicy joint_policy(*engine_);
  const auto everywhere = [&](int32_t /*slot*/, int /*player*/) { return adviser.agent.get(); };
  std::string& all = *answer.response.mutable_advice()->mutable_actions();
  for (Moves moves; !games.empty(); all += moves.actions) {
    CancelScope::Check();
    const Engine::Slots some = games.first(std::min(std::ssize(games), at_once));
    games = games.subspan(some.size());
    XW_RETURN_IF_ERROR(
        joint_policy.Act(some, PlayersShown(spec()), everywhere, /*temperature=*/0, moves));
  }
  if (next.agent != nullptr) {
    adviser_ = std::move(next);
    adviser_name_ = wanted.name();
  }
  return absl::OkStatus();
}

absl::Status HostedBatch::Apply(const v1::SetOpponentsRequest& call, Answer& answer) {
  if (!opponents_) return absl::FailedPreconditionError("the batch was created without opponents");
  answer.response.mutable_done();
  return opponents_->Set(GamesOf(call), call.opponents());
}

absl::Status HostedBatch::Apply(const v1::RolloutRequest& call, Answer& answer) {
  if (list_) return absl::FailedPreconditionError("there can be no rollout while a list is played");
  XW_ASSIGN_OR_RETURN(const int64_t bytes, CheckRollout(call, spec()));
  XW_ASSIGN_OR_RETURN(answer.memory, host_.memory.Take(bytes));
  XW_ASSIGN_OR_RETURN(HostedAgent next, Succeed(driver_, call.agent()));
  const HostedAgent& driver = next.agent != nullptr ? next : driver_;
  XW_ASSIGN_OR_RETURN(const Quota::Share scratch,
                      host_.memory.Take(spec().num_envs() * driver.BytesToAct()));
  v1::Results& results = *answer.response.mutable_results();
  Rollout rollout(call, *engine_, *driver.agent, host_.pool, buffers_.compresses(), results);
  XW_RETURN_IF_ERROR(rollout.Start());
  if (next.agent != nullptr) driver_ = std::move(next);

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
      host_.steps += spec().num_envs();
      if (results.progress().ended_size() > ended) FetchFinished(results, replay_bytes);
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
