#include "rpc/explain/rerun.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "agents/onnx/model.h"
#include "agents/registry.h"
#include "agents/scripted.h"
#include "agents/weights_file.h"
#include "base/cancel_scope.h"
#include "base/status.h"
#include "env/observation/observation.h"
#include "env/observation/reference.h"
#include "env/rules/hash.h"
#include "env/rules/random.h"
#include "replay/playback.h"
#include "replay/verify.h"

namespace xworld {
namespace {

constexpr std::array<int32_t, 1> kOnlySlot = {0};

// Spreads an action over the 36 so that their mean is that action.
void Spread(Controls controls, float* probabilities) {
  const auto share = [](float value, int of) {
    return of == 0 ? 1 - std::abs(value) : std::max(static_cast<float>(of) * value, 0.0f);
  };
  for (int steer = -1; steer <= 1; ++steer) {
    for (int pedal = -1; pedal <= 1; ++pedal) {
      probabilities[DiscreteAction(steer, pedal, controls.jump, controls.boost)] =
          share(controls.Steer(), steer) * share(controls.Pedal(), pedal);
    }
  }
}

}  // namespace

absl::StatusOr<Rerun> Rerun::Create(const Replay& replay, int player, const v1::Agent& agent,
                                    int games, Host& host) {
  XW_RETURN_IF_ERROR(CheckRange("player", player, 0, replay.players() - 1));
  const EngineOptions options = {
      .config = ReadAs(replay.config(), IsOnnx(agent.file()) ? Config::BOTH : Config::STATE),
      .num_envs = games,
      .autoreset = v1::DISABLED,
      .all_players = true};
  XW_ASSIGN_OR_RETURN(HostedEngine engine, HostedEngine::Create(options, host));
  // Weights can judge any replay, such as a person's, which has an action on every frame.
  Config made_for = options.config;
  if (const absl::StatusOr<WeightsFile> weights =
          ReadWeights(agent.has_file() ? agent.file() : BuiltInWeights(agent.name()));
      weights.ok()) {
    made_for.set_frame_skip(weights->config.frame_skip());
    made_for.set_action(weights->config.action());
  }
  XW_ASSIGN_OR_RETURN(HostedAgent hosted,
                      MakeRacer(agent, MakeSpec(made_for, games, v1::DISABLED), host));
  Rerun rerun(replay, player, std::move(engine), std::move(hosted), made_for.frame_skip());
  rerun.Put(std::vector(games, replay.start()));
  return rerun;
}

Rerun::Rerun(const Replay& replay, int player, HostedEngine engine, HostedAgent agent,
             int frame_skip)
    : replay_(replay.replay_view()),
      player_(player),
      engine_(std::move(engine)),
      agent_(std::move(agent)),
      frame_skip_(frame_skip),
      seen_(agent_.view),
      unused_(MakeSpec(ReadAs(replay.config(), Config::STATE), agent_.view.num_envs(), v1::DISABLED,
                       /*all_players=*/true)) {
  Playback playback(replay_);
  for (int step = 0; replay.players() > 1 && step < replay_.steps(); ++step) {
    const Game& game = playback.Seek(replay_.FrameAfter(step));
    for (int p = 0; p < replay.players(); ++p) recorded_.push_back(MotionOf(game, p));
  }
}

Rerun::Motion Rerun::MotionOf(const Game& game, int player) {
  return {game.cars.position.x[player], game.cars.velocity.z[player]};
}

void Rerun::Put(std::span<const Game> games) {
  engine_.engine->Restore(games, std::vector(games.size(), engine().slot(0)));
}

absl::StatusOr<std::vector<Controls>> Rerun::Ask(Engine::Slots slots, float* probabilities) {
  XW_RETURN_IF_ERROR(engine_.engine->Observe(slots, player_, seen_));
  for (int row = 0; row < seen_.rows(); ++row) seen_.episode_seed()[row] += player_ * kGoldenGamma;
  agent_.agent->Peek(engine(), slots, player_);
  moves_.probabilities.assign(probabilities != nullptr ? kDiscreteActions : 0, 0);
  XW_RETURN_IF_ERROR(agent_.agent->Act(seen_, /*temperature=*/0, moves_));
  std::vector<Controls> chosen(slots.size());
  const size_t size = moves_.actions.size() / slots.size();
  for (size_t row = 0; row < slots.size(); ++row) {
    std::array<float, kContinuousActionSize> action = {};
    std::memcpy(action.data(), &moves_.actions[row * size], size);
    chosen[row] = size == sizeof(action) ? ContinuousControls(action.data())
                                         : DiscreteControls(std::bit_cast<int32_t>(action[0]));
  }
  if (probabilities != nullptr) {
    std::ranges::copy(moves_.probabilities, probabilities);
    if (std::ranges::max(moves_.probabilities) == 0) Spread(chosen[0], probabilities);
  }
  return chosen;
}

absl::StatusOr<int> Rerun::StepsPerAction() const {
  if (agent_.view.config().action() == Config::CONTINUOUS && !replay_.continuous) {
    return Invalid("the agent's actions are continuous, but the replay's are discrete");
  }
  if (frame_skip_ % replay_.frame_skip != 0) {
    return Invalid("the agent was made for frame_skip ", frame_skip_,
                   ", which is no multiple of the replay's ", replay_.frame_skip);
  }
  return frame_skip_ / replay_.frame_skip;
}

AllControls Rerun::WithOthers(const Game& game, Controls own) const {
  const int step = (game.frame - replay_.first_frame()) / replay_.frame_skip;
  AllControls all;
  all[player_] = own;
  ForEach(game.PresentPlayers() & ~(1U << player_), [&](int p) {
    if (step < replay_.steps() && MotionOf(game, p) == recorded_[step * replay_.players() + p]) {
      all[p] = replay_.Action(step, p);
      return;
    }
    std::array<float, obs::kSize> seen;
    reference::Observe(game, p, seen.data());
    all[p] = DiscreteControls(ScriptedAction(seen.data(), replay_.frame_skip));
  });
  return all;
}

absl::Status Rerun::Step(Engine::Slots slots, std::span<const AllControls> controls) {
  CancelScope::Check();
  std::string actions;
  for (const AllControls& all : controls) {
    for (const Controls one : std::span(all).first(replay_.players())) {
      AppendStepAction(one, replay_.continuous, actions);
    }
  }
  return engine_.engine->Step(slots, actions, unused_, nullptr);
}

absl::StatusOr<Replay> ParseVerified(std::string_view file) {
  absl::StatusOr<Replay> replay = Replay::Parse(file);
  const v1::Verdict verdict = Verify(replay);
  return verdict.verified() ? std::move(replay) : Invalid(verdict.problem());
}

absl::StatusOr<Preferences> PreferencesOf(const v1::Agent& agent, const Replay& replay, int player,
                                          Host& host) {
  XW_ASSIGN_OR_RETURN(Rerun rerun, Rerun::Create(replay, player, agent, 1, host));
  const ReplayView recorded = replay.replay_view();
  Preferences preferences = {
      .view = ViewOf(rerun.agent(), rerun.engine().spec()).config(),
      .sees_true_state = rerun.agent().SeesTrueState(),
      .probabilities = std::vector<float>(size_t{kDiscreteActions} * recorded.steps())};
  for (int step = 0; step < recorded.steps() && (rerun.engine().Present(0) >> player & 1) != 0;
       ++step) {
    float* row = &preferences.probabilities[size_t{kDiscreteActions} * step];
    XW_RETURN_IF_ERROR(rerun.Ask(kOnlySlot, row).status());
    const AllControls controls = recorded.ActionsBefore(recorded.FrameAfter(step) + 1);
    XW_RETURN_IF_ERROR(rerun.Step(kOnlySlot, {&controls, 1}));
  }
  return preferences;
}

absl::StatusOr<std::string> TakeOver(const v1::Agent& agent, const Replay& replay, int player,
                                     int step, Host& host, int last_frame) {
  XW_ASSIGN_OR_RETURN(Rerun rerun, Rerun::Create(replay, player, agent, 1, host));
  XW_ASSIGN_OR_RETURN(const int held, rerun.StepsPerAction());
  const ReplayView recorded = replay.replay_view();
  XW_RETURN_IF_ERROR(CheckRange("step", step, 0, replay.LastStepToDriveFrom(player)));
  // An agent with a memory watches the steps before its own.
  const bool watches = rerun.Remembers();

  v1::Replay made = replay.message();
  made.clear_actions();
  made.clear_hashes();
  Game game = replay.start();
  Controls own;
  for (int at = 0; !game.Ended() && game.frame < last_frame; ++at) {
    if (at % recorded.hash_period == 0) made.add_hashes(HashGame(game));
    if (at < step ? watches : (at - step) % held == 0 && game.IsPresent(player)) {
      XW_ASSIGN_OR_RETURN(const std::vector<Controls> chosen, rerun.Ask(kOnlySlot));
      own = chosen[0];
    }
    const AllControls all =
        at < step ? recorded.ActionsBefore(game.frame + 1) : rerun.WithOthers(game, own);
    for (const Controls one : std::span(all).first(replay.players())) {
      made.mutable_actions()->append(EncodeAction(one, recorded.continuous).data(),
                                     BytesPerAction(recorded.continuous));
    }
    XW_RETURN_IF_ERROR(rerun.Step(kOnlySlot, {&all, 1}));
    game = rerun.engine().game(0);
  }
  made.add_hashes(HashGame(game));
  *made.mutable_outcome() = Outcome::Of(game).ToRecord();
  return Wrap(kReplayFormat, made.SerializeAsString());
}

}  // namespace xworld
