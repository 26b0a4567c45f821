#include "bench/workload.h"

#include <algorithm>
#include <chrono>
#include <memory>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "agents/joint_policy.h"
#include "agents/registry.h"
#include "base/status.h"

namespace xworld {
namespace {

// Long enough for most games to be past their first rain, and some to have restarted.
constexpr int kWarmUpFrames = 4000;

constexpr int kStatesPerCall = 4096;

absl::Status Rewind(Batch& batch, const Workload& workload, Timestep& results) {
  XW_RETURN_IF_ERROR(batch.Reset(kAllGames, workload.seeds(), results));
  for (int first = 0; first < workload.start_size(); first += kStatesPerCall) {
    std::vector<int32_t> games(std::min(kStatesPerCall, workload.start_size() - first));
    std::iota(games.begin(), games.end(), first);
    XW_RETURN_IF_ERROR(batch.SetState(games, {workload.start().data() + first, games.size()}));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Workload> RecordWorkload(Engine& batch, int frames_each) {
  const int games = batch.spec().num_envs();
  const int frame_skip = batch.spec().config().frame_skip();
  ThreadPool pool(1);
  XW_ASSIGN_OR_RETURN(const std::unique_ptr<Agent> agent,
                      MakeBuiltInAgent("scripted", batch.spec(), pool));
  Workload workload;
  for (int i = 0; i < games; ++i) workload.add_seeds(i);
  Timestep results(batch.spec());
  const int players = results.players();
  JointPolicy joint_policy(batch);
  Moves moves;
  const auto act = [&] {
    const auto everywhere = [&](int32_t /*slot*/, int /*player*/) { return agent.get(); };
    return joint_policy.Act(*batch.Select(kAllGames), players, everywhere, /*temperature=*/0,
                            moves);
  };
  XW_RETURN_IF_ERROR(batch.Reset(kAllGames, workload.seeds(), results));
  for (int frame = 0; frame < kWarmUpFrames; frame += frame_skip) {
    XW_RETURN_IF_ERROR(act());
    XW_RETURN_IF_ERROR(batch.Step(kAllGames, moves.actions, results, nullptr));
  }
  XW_ASSIGN_OR_RETURN(std::vector<v1::GameState> states, batch.GetState(kAllGames));
  for (v1::GameState& state : states) *workload.add_start() = std::move(state);

  XW_RETURN_IF_ERROR(Rewind(batch, workload, results));
  XW_RETURN_IF_ERROR(batch.Observe(kAllGames, results));
  int64_t frames = 0;
  const int seats = games * players;
  for (int frame = 0; frame < frames_each; frame += frame_skip) {
    const std::vector<int32_t> before(results.frame(), results.frame() + seats);
    workload.set_steps(
        workload.steps() +
        (players == 1 ? games : std::count(results.running(), results.running() + seats, true)));
    XW_RETURN_IF_ERROR(act());
    workload.add_actions(moves.actions);
    XW_RETURN_IF_ERROR(batch.Step(kAllGames, moves.actions, results, nullptr));
    for (int i = 0; i < seats; i += players) frames += std::max(results.frame()[i] - before[i], 0);
  }
  workload.set_frames(frames);
  workload.mutable_final_scores()->Add(results.score(), results.score() + seats);
  return workload;
}

absl::StatusOr<double> TimeWorkload(Batch& batch, const Workload& workload,
                                    absl::FunctionRef<void()> between_steps) {
  Timestep results(batch.spec());
  XW_RETURN_IF_ERROR(Rewind(batch, workload, results));
  between_steps();
  const auto begin = std::chrono::steady_clock::now();
  for (const std::string& actions : workload.actions()) {
    XW_RETURN_IF_ERROR(batch.Step(kAllGames, actions, results, nullptr));
    between_steps();
  }
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - begin;
  if (!std::ranges::equal(
          workload.final_scores(),
          std::span(results.score(), size_t{1} * results.rows() * results.players()))) {
    return absl::InternalError("the replayed games diverged from the recorded ones");
  }
  return elapsed.count();
}

}  // namespace xworld
