#include "train/engine_tile.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/status.h"
#include "env/batch/state.h"
#include "env/rules/endings.h"
#include "eval/run/starts.h"

namespace xworld {

using learner::kTile;

namespace {

// Gives the size of the largest thing that can happen, where the recipe's fall is 1.
double ScaleOf(const auto& weights) {
  constexpr double kDistance = 500;  // In the recipe, this much progress is worth one fall.
  constexpr double kFrames = 10;     // A counted term usually lasts this long.
  double scale = 0;
  for (int term = 0; term < kTermCount; ++term) {
    const double amount = term == term::kProgress ? kDistance : term < kFirstCounted ? 1 : kFrames;
    scale = std::max(scale, amount * std::abs(weights[term]));
  }
  return scale;
}

v1::Spec WithFloats(v1::Spec spec) {
  spec.mutable_results(0)->set_dtype("float32");
  return spec;
}

}  // namespace

double RewardScale(const v1::TrainingPlan& plan) {
  double scale = 0;
  for (const v1::TrainingPlan::World& world : plan.worlds()) {
    const Settings its = RecipeOf(world.config()).lowest;
    std::array<double, kTermCount> weights = {its.reward_progress, its.reward_contact,
                                              its.reward_fall, its.reward_place};
    std::copy(its.reward_counted.begin() + kFirstCounted, its.reward_counted.end(),
              weights.begin() + kFirstCounted);
    scale = std::max(scale, ScaleOf(weights));
  }
  return scale > 1e-30 ? scale : 1;
}

double CostScale(const v1::TrainingPlan& plan) {
  double scale = 1e-30;
  for (const v1::TrainingPlan::World& world : plan.worlds()) {
    scale = std::max(scale, ScaleOf(RecipeOf(world.config()).lowest.cost));
  }
  return scale;
}

absl::StatusOr<std::unique_ptr<EngineTile>> EngineTile::Create(const v1::TrainingPlan& plan,
                                                               const ScenarioStates& scenarios,
                                                               int number, ThreadPool& pool) {
  const EngineOptions options = {.config = plan.worlds(0).config(),
                                 .num_envs = kTile,
                                 .info = plan.learner().has_cost_limit()
                                             ? std::vector<std::string>{"cost"}
                                             : std::vector<std::string>(),
                                 .has_opponents = !plan.opponents().empty()};
  XW_ASSIGN_OR_RETURN(std::unique_ptr<Engine> made, Engine::Create(options, pool));
  std::unique_ptr<EngineTile> tile(new EngineTile(std::move(made), number));
  tile->per_reward = static_cast<float>(1 / RewardScale(plan));
  for (int32_t slot = 0; slot < kTile; ++slot) {
    const int game = number * kTile + slot;
    const auto& world = plan.worlds(game * plan.worlds_size() / plan.learner().num_envs());
    const uint64_t seed = NextSeed(RandomBits(plan.seed(), Purpose::kNextSeed, game));
    XW_RETURN_IF_ERROR(tile->engine_->Configure(std::span(&slot, 1), world.config(), std::nullopt));
    XW_RETURN_IF_ERROR(tile->engine_->Reset(std::span(&slot, 1), {&seed, 1}, tile->results_));
    if (!world.scenarios().empty()) tile->scenarios_[slot] = scenarios.at(world.scenarios());
    tile->StartScenario(slot);
  }
  return tile;
}

EngineTile::EngineTile(std::unique_ptr<Engine> engine, int number)
    : engine_(std::move(engine)),
      number_(number),
      results_(WithFloats(engine_->spec())),
      joint_policy_(*engine_) {
  if (Players(engine_->spec().config()) > 1) engine_->set_opponents(this);
}

void EngineTile::Observe(float* observations) {
  results_.BorrowColumn(Timestep::Id::state, observations);
  status.Update(engine_->Observe(kAllGames, results_));
  for (int slot = 0; slot < kTile; ++slot) {
    ended_[slot] = engine_->Over(slot);
    idle_[slot] = ended_[slot] || engine_->Lost(slot);
  }
}

// Replaces the episode that has just begun in the slot, if its world has scenarios.
bool EngineTile::StartScenario(int32_t slot) {
  if (scenarios_[slot].empty()) return false;
  const uint64_t seed = engine_->slot(slot).last_seed;
  const v1::GameState* state = &scenarios_[slot][Mix(seed) % scenarios_[slot].size()];
  status.Update(StartFrom(*engine_, {&slot, 1}, {&state, 1}, {&seed, 1}));
  return true;
}

std::string_view EngineTile::ActionsOf(const learner::Decisions& decisions) {
  const auto& [steer, pedal, jump, boost, log_prob, value] = decisions;
  if (engine_->spec().config().action() == Config::CONTINUOUS) {
    // The limits also stop a NaN, which the gradient then shows.
    for (int i = 0; i < kTile; ++i) {
      controls_[i] = {Limit(steer[i], 1), Limit(pedal[i], 1), jump[i], boost[i]};
    }
    return AsBytes(controls_);
  }
  for (int i = 0; i < kTile; ++i) {
    choices_[i] = DiscreteAction(static_cast<int>(steer[i]), static_cast<int>(pedal[i]),
                                 jump[i] > 0, boost[i] > 0);
  }
  return AsBytes(choices_);
}

// A car falls for a second before its episode ends. The learner gets that end's reward as soon as
// the car is lost, which is nearer to the mistake.
void EngineTile::Step(const learner::Decisions& decisions, learner::Feedback& feedback,
                      float* observations) {
  results_.BorrowColumn(Timestep::Id::state, observations);
  status.Update(engine_->Step(kAllGames, ActionsOf(decisions), results_, nullptr));
  const float* rewards = results_.reward();
  const float* costs = results_.cost();
  const bool* terminated = results_.terminated();
  const bool* truncated = results_.truncated();
  bool staged = false;
  for (int slot = 0; slot < kTile; ++slot) {
    if (ended_[slot]) staged |= StartScenario(slot);
    const bool ended = ended_[slot] = terminated[slot] || truncated[slot];
    const bool lost = engine_->Lost(slot);
    float reward = rewards[slot] - (costs != nullptr ? multiplier * costs[slot] : 0);
    if (ended) CountEnding(slot);
    if (lost && !ended && !idle_[slot]) reward += static_cast<float>(RewardForLoss(slot));
    feedback.reward[slot] = reward * per_reward;
    feedback.goes_on[slot] = static_cast<float>(!lost && !terminated[slot]);
    feedback.counts[slot] = static_cast<float>(!idle_[slot]);
    idle_[slot] = ended || lost;
  }
  if (staged) Observe(observations);
}

double EngineTile::RewardForLoss(int slot) const {
  const Game game = engine_->game(slot);
  const int place = std::popcount(game.PresentPlayers());  // It is the next to go out.
  const double worth = PlaceWorth(place, game.PlayerCount());
  const Settings& its = game.settings;
  return its.reward_fall + its.reward_place * worth -
         multiplier * (its.cost[term::kFall] + its.cost[term::kPlace] * worth);
}

void EngineTile::CountEnding(int slot) {
  const Player player = engine_->game(slot).players[kPlayer];
  ++tally.episodes;
  tally.falls += int{player.ending != Ending::kTimeLimit};
  tally.wins += int{player.record.place == 1};
  tally.score += player.score;
}

absl::StatusOr<std::string_view> EngineTile::Drive(std::span<const int32_t> slots) {
  // A block of games has the same opponents, since it is observed as a whole.
  const auto agent_of = [&](int32_t slot, int player) {
    const size_t turn = (number_ * kTile + slot) / kBlockGames + player - 1;
    return player == kPlayer ? nullptr : opponents[turn % opponents.size()];
  };
  const int players = Players(engine_->spec().config());
  XW_RETURN_IF_ERROR(Within(
      "an opponent", joint_policy_.Act(slots, players, agent_of, /*temperature=*/0, moves_)));
  return moves_.actions;
}

}  // namespace xworld
