// A hosted batch's calls that play a list of seeds.

#include <algorithm>
#include <chrono>
#include <cstring>
#include <utility>

#include "base/status.h"
#include "eval/run/plan.h"
#include "rpc/service/agents.h"
#include "rpc/service/hosted_batch.h"
#include "rpc/service/memory.h"

namespace xworld {
namespace {

// Long against a round trip, and short against a person's patience.
constexpr auto kPlayAtOnce = std::chrono::seconds(1);
constexpr size_t kMostReplyBytes = 16 << 20;

void Copy(const Timestep& from, Timestep& to) {
  to.Resize(from.rows());
  for (size_t i = 0; i < from.columns().size(); ++i) {
    std::memcpy(to.columns()[i].data(), from.columns()[i].data(),
                from.columns()[i].row_bytes * from.rows());
  }
}

absl::Status CheckSeating(const v1::StartListRequest& call, const v1::Spec& spec) {
  if (!spec.all_players()) {
    if (call.agents_size() <= 1 && call.seating().empty()) return absl::OkStatus();
    return Invalid("a list of several agents needs a batch of all players");
  }
  XW_RETURN_IF_ERROR(CheckRange("the number of agents", call.agents_size(), 1, kMaxAgents));
  const int seats = call.seeds_size() * PlayersShown(spec);
  if (call.seating_size() != seats) {
    return Invalid("the seating has ", call.seating_size(), " entries instead of ", seats);
  }
  for (const int32_t index : call.seating()) {
    XW_RETURN_IF_ERROR(CheckRange("an entry of the seating", index, 0, call.agents_size() - 1));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status HostedBatch::Apply(const v1::StartListRequest& call, Answer& answer) {
  XW_RETURN_IF_ERROR(CheckRange("the number of seeds", call.seeds_size(), 1, kMaxEpisodes));
  if (spec().autoreset() == v1::SAME_STEP) {
    return Invalid("a list cannot be played in SAME_STEP mode");
  }
  XW_RETURN_IF_ERROR(CheckSeating(call, spec()));
  std::vector<HostedAgent> agents;
  for (const v1::Agent& agent : call.agents()) {
    XW_ASSIGN_OR_RETURN(agents.emplace_back(), MakeAgent(agent, spec(), host_));
  }
  std::vector<Agent*> seating;
  for (const int32_t index : call.seating()) seating.push_back(agents[index].agent.get());

  v1::Spec view = agents.empty() || spec().all_players() ? spec() : agents[0].view;
  // In a race each agent is shown its own players, and nothing else needs observations.
  for (auto& results = *view.mutable_results();
       spec().all_players() && results[0].name() != "reward";) {
    results.erase(results.begin());
  }
  int64_t to_act = 0;
  for (const HostedAgent& agent : agents) to_act = std::max(to_act, agent.BytesToAct());
  XW_ASSIGN_OR_RETURN(
      Quota::Share memory,
      host_.memory.Take(int64_t{8} * (call.seeds_size() + call.seating_size()) +
                        spec().num_envs() * (3 * ResultBytesPerGame(view) + to_act)));
  list_ =
      std::make_unique<List>(std::move(memory), std::move(agents), std::move(seating),
                             SeedList(*engine_, view, {call.seeds().begin(), call.seeds().end()}));
  if (list_->agents.empty()) {
    try {
      XW_RETURN_IF_ERROR(list_->seeds.Start());
      Copy(list_->seeds.results(), **buffers_.Buffer(0));
    } catch (const std::bad_alloc&) {
      return OutOfMemoryInMidCall();
    }
    SendResults(0, answer);
  }
  SendProgress(*answer.response.mutable_results());
  return absl::OkStatus();
}

absl::Status HostedBatch::Apply(const v1::PlayListRequest& /*call*/, Answer& answer) try {
  if (!list_ || list_->agents.empty()) {
    return absl::FailedPreconditionError("the batch has no list with an agent");
  }
  XW_RETURN_IF_ERROR(list_->failure);
  v1::Results& results = *answer.response.mutable_results();
  const auto until = std::chrono::steady_clock::now() + kPlayAtOnce;
  const std::vector<v1::EpisodeRecord>& ended = list_->seeds.news().ended;
  size_t replay_bytes = 0;
  do {
    const size_t before = ended.size();
    list_->failure = spec().all_players() ? list_->seeds.Step(list_->seating)
                                          : list_->seeds.Step(*list_->agents[0].agent);
    if (ended.size() > before) FetchFinished(results, replay_bytes);
  } while (
      list_->failure.ok() && !list_->seeds.Done() && std::chrono::steady_clock::now() < until &&
      replay_bytes + kBytesPerRecord * Players(spec().config()) * ended.size() < kMostReplyBytes);
  results.set_draining(host_.draining);
  SendProgress(results);
  return absl::OkStatus();
} catch (const std::bad_alloc&) {
  return OutOfMemoryInMidCall();
}

absl::Status HostedBatch::StepList(const v1::StepRequest& call, Timestep& results) {
  if (!list_->agents.empty()) {
    return absl::FailedPreconditionError("an agent plays this batch's list");
  }
  if (call.has_games()) return Invalid("a step of a list takes all the games");
  XW_RETURN_IF_ERROR(list_->seeds.Step(call.actions()));
  Copy(list_->seeds.results(), results);
  return absl::OkStatus();
}

void HostedBatch::SendProgress(v1::Results& results) {
  const SeedList::News news = std::exchange(list_->seeds.news(), {});
  v1::Progress& progress = *results.mutable_progress();
  progress.mutable_ended()->Add(news.ended.begin(), news.ended.end());
  progress.mutable_started()->Add(news.started.begin(), news.started.end());
  progress.set_steps(news.steps);
  progress.set_done(list_->seeds.Done());
  host_.steps += news.steps;
  if (progress.done()) list_.reset();
}

}  // namespace xworld
