#include "train/trainer.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <set>

#include "agents/network.h"
#include "base/cancel_scope.h"
#include "base/status.h"
#include "env/batch/checkpoint.h"
#include "env/observation/observation.h"
#include "train/policy_file.h"
#include "train/recipe.h"

namespace xworld {
namespace {

// A long run has more than the fewest, so that it can be saved every few seconds.
constexpr int64_t kFewestStretches = 100;
constexpr int64_t kMostStretches = 10'000;
constexpr int64_t kStepsPerStretch = 4'000'000;

constexpr int kEarlyShare = 32;      // The early checkpoint comes after this fraction of the run.
constexpr int kEarlierPolicies = 8;  // Self-play keeps this many, evenly spaced.

int CountStretches(const v1::TrainingPlan& plan, int64_t updates) {
  const int64_t hundreds = plan.steps() / kStepsPerStretch / kFewestStretches;
  return static_cast<int>(
      std::min({updates, std::max(hundreds, int64_t{1}) * kFewestStretches, kMostStretches}));
}

bool AllFinite(const Perceptron& network) {
  constexpr float kLargest = 1e30f;  // A file's scores are sums of a few of these.
  const auto fits = [](float value) { return std::abs(value) < kLargest; };
  return std::ranges::all_of(network.layers, [&](const Perceptron::Layer& layer) {
    return std::ranges::all_of(layer.weight, fits) && std::ranges::all_of(layer.bias, fits);
  });
}

}  // namespace

Trainer::Trainer(const v1::TrainingPlan& plan, ThreadPool& pool)
    : plan_(plan),
      settings_(PpoSettingsOf(plan)),
      stretches_(CountStretches(plan, settings_.updates)),
      pool_(pool) {}

absl::StatusOr<std::unique_ptr<Trainer>> Trainer::Create(const v1::TrainingPlan& plan,
                                                         const ScenarioStates& scenarios,
                                                         const WeightsFile* start,
                                                         MakeOpponent make_opponent,
                                                         ThreadPool& pool) {
  std::unique_ptr<Trainer> trainer(new Trainer(plan, pool));
  std::vector<learner::GameTile*> games;
  for (int number = 0; number < plan.learner().num_envs() / learner::kTile; ++number) {
    CancelScope::Check();
    XW_ASSIGN_OR_RETURN(trainer->tiles_.emplace_back(),
                        EngineTile::Create(plan, scenarios, number, pool));
    EngineTile& tile = *trainer->tiles_.back();
    tile.opponents.resize(plan.opponents_size());
    for (int i = 0; i < plan.opponents_size(); ++i) {
      if (plan.opponents(i).name() == kSelf) continue;
      XW_ASSIGN_OR_RETURN(tile.opponents[i], make_opponent(i, tile.engine().spec()));
    }
    games.push_back(&tile);
  }
  const Perceptron first = start != nullptr ? NetworkOf(*start) : Perceptron();
  trainer->ppo_ = std::make_unique<learner::Ppo>(trainer->settings_, games,
                                                 start != nullptr ? &first : nullptr);
  XW_RETURN_IF_ERROR(trainer->SeatOwnPolicies());
  return trainer;
}

int64_t Trainer::Bytes(const v1::TrainingPlan& plan) {
  // The copies are the shards' gradients, the optimiser's, self-play's and those being saved.
  constexpr int64_t kCopies = 80;
  constexpr int64_t kBytesPerSample = 160;
  const int64_t observed = obs::Size(plan.worlds(0).config().observation_version());
  int64_t weights = 0;
  int64_t inputs = observed;
  for (const int width : plan.learner().hidden()) weights += std::exchange(inputs, width) * width;
  const int64_t samples = StepsPerUpdate(plan.learner()) + plan.learner().num_envs();
  return samples * (4 * observed + kBytesPerSample) +
         4 * kCopies * (weights + inputs * kDiscreteActions);
}

int64_t Trainer::steps() const { return updates_ * StepsPerUpdate(plan_.learner()); }

int64_t Trainer::UpdatesAfter(int stretches) const {
  return settings_.updates * stretches / stretches_;
}

std::vector<int64_t> Trainer::CheckpointSteps() const {
  std::set<int64_t> steps;
  const auto add = [&](int part, int parts) {
    const int stretch = (stretches_ * part + parts - 1) / parts;
    steps.insert(UpdatesAfter(stretch) * StepsPerUpdate(plan_.learner()));
  };
  if (plan_.checkpoints() < kEarlyShare) add(1, kEarlyShare);
  for (int part = 1; part <= plan_.checkpoints(); ++part) add(part, plan_.checkpoints());
  return {steps.begin(), steps.end()};
}

absl::StatusOr<std::optional<v1::CurvePoint>> Trainer::Update(ThreadPool& pool) {
  const auto begin = std::chrono::steady_clock::now();
  const learner::UpdateStatistics found = ppo_->Update(updates_++, pool);
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - begin;
  point_.set_seconds(point_.seconds() + taken.count());
  const bool ends_stretch = updates_ == UpdatesAfter(stretch_ + 1);
  diverged_ = !std::isfinite(found.gradient_norm) || (ends_stretch && !AllFinite(ppo_->Export()));
  if (diverged_) return std::nullopt;
  for (const auto& tile : tiles_) XW_RETURN_IF_ERROR(tile->status);

  const double share = 1 / static_cast<double>(UpdatesAfter(stretch_ + 1) - UpdatesAfter(stretch_));
  point_.set_reward_per_step(point_.reward_per_step() +
                             share * found.reward / tiles_[0]->per_reward);
  point_.set_entropy(point_.entropy() + share * found.entropy);
  point_.set_value_error(point_.value_error() + share * found.value_error);
  point_.set_kl(point_.kl() + share * found.kl);
  point_.set_gradient_norm(point_.gradient_norm() + share * found.gradient_norm);
  if (!ends_stretch) return std::nullopt;
  v1::CurvePoint point = EndStretch();
  XW_RETURN_IF_ERROR(SeatOwnPolicies());
  return point;
}

v1::CurvePoint Trainer::EndStretch() {
  EngineTile::Tally all;
  for (const auto& tile : tiles_) {
    const EngineTile::Tally tally = std::exchange(tile->tally, {});
    all = {all.episodes + tally.episodes, all.falls + tally.falls, all.wins + tally.wins,
           all.score + tally.score};
  }
  v1::CurvePoint point = std::exchange(point_, {});
  point_.set_seconds(point.seconds());
  const int64_t played = (updates_ - UpdatesAfter(stretch_++)) * StepsPerUpdate(plan_.learner());
  const auto episodes = static_cast<double>(all.episodes);
  point.set_steps(steps());
  point.set_episodes(all.episodes);
  point.set_falls_per_1000_steps(1000 * static_cast<double>(all.falls) /
                                 static_cast<double>(played));
  if (episodes > 0) point.set_score(all.score / episodes);
  if (episodes > 0 && !plan_.opponents().empty()) {
    point.set_win_rate(static_cast<double>(all.wins) / episodes);
  }
  return point;
}

// The multiplier is the integral of the cost's excess over its limit. It moves in proportion to its
// own size, and no faster than the policy can follow.
void Trainer::FollowCost(v1::CurvePoint& point) {
  constexpr double kRatePerUpdate = 0.012;
  constexpr double kLargestRate = 0.5;
  // These two are in units of the multiplier at which the cost weighs as much as the reward.
  constexpr double kFirstStep = 0.1;
  constexpr double kLargest = 100;
  const double even = RewardScale(plan_) / CostScale(plan_);
  const double excess = std::clamp(point.cost() / plan_.learner().cost_limit() - 1, -1.0, 1.0);
  const double rate = std::min(kRatePerUpdate * static_cast<double>(UpdatesAfter(1)), kLargestRate);
  const double had = tiles_[0]->multiplier;
  const double next = had + rate * excess * (had + kFirstStep * even);
  SetMultiplier(static_cast<float>(std::clamp(next, 0.0, kLargest * even)));
  point.set_multiplier(tiles_[0]->multiplier);
}

void Trainer::SetMultiplier(float multiplier) {
  const double scale = std::max(RewardScale(plan_), multiplier * CostScale(plan_));
  for (const auto& tile : tiles_) {
    tile->multiplier = multiplier;
    tile->per_reward = static_cast<float>(1 / scale);
  }
}

// Against only its newest self a policy forgets older ones, so half the tiles meet those.
absl::Status Trainer::SeatOwnPolicies() {
  if (std::ranges::count(plan_.opponents(), kSelf, &v1::Plan::Agent::name) == 0) {
    return absl::OkStatus();
  }
  const std::string newest = Policy();
  if (std::ssize(earlier_policies_) <= stretch_ * (kEarlierPolicies - 1) / stretches_) {
    earlier_policies_.push_back(newest);
  }
  own_agents_.clear();
  own_agents_.resize(earlier_policies_.size() + 1);
  for (uint64_t dice = RandomBits(plan_.seed(), Purpose::kField, stretch_);
       const auto& tile : tiles_) {
    dice = Mix(dice + kGoldenGamma);
    const size_t age = dice % 2 == 0 ? 0 : 1 + dice / 2 % earlier_policies_.size();
    if (own_agents_[age] == nullptr) {
      XW_ASSIGN_OR_RETURN(own_agents_[age],
                          MakeNetworkAgent(age == 0 ? newest : earlier_policies_[age - 1],
                                           tile->engine().spec(), pool_));
    }
    for (int i = 0; i < plan_.opponents_size(); ++i) {
      if (plan_.opponents(i).name() == kSelf) tile->opponents[i] = own_agents_[age].get();
    }
  }
  return absl::OkStatus();
}

std::string Trainer::Policy() const { return PolicyFile(plan_.worlds(0).config(), ppo_->Export()); }

absl::Status Trainer::Save(v1::TrainingState& state) {
  const std::vector<float> learner = ppo_->Save();
  state.mutable_learner()->Assign(learner.begin(), learner.end());
  state.mutable_pool()->Assign(earlier_policies_.begin(), earlier_policies_.end());
  for (const auto& tile : tiles_) {
    XW_ASSIGN_OR_RETURN(*state.add_games(), SaveCheckpoint(tile->engine(), kAllGames, SIZE_MAX));
  }
  return absl::OkStatus();
}

absl::Status Trainer::Restore(const v1::TrainingState& state) {
  stretch_ = state.run().curve_size();
  updates_ = UpdatesAfter(stretch_);
  if (stretch_ >= stretches_ || state.run().steps() != steps() ||
      std::cmp_not_equal(state.games_size(), tiles_.size()) ||
      state.pool_size() > kEarlierPolicies || !ppo_->Restore(state.learner())) {
    return Invalid("it is not of this run");
  }
  for (int i = 0; i < state.games_size(); ++i) {
    XW_RETURN_IF_ERROR(LoadCheckpoint(state.games(i), tiles_[i]->engine()));
  }
  point_.set_seconds(state.run().seconds());
  if (stretch_ > 0) SetMultiplier(static_cast<float>(state.run().curve(stretch_ - 1).multiplier()));
  earlier_policies_.assign(state.pool().begin(), state.pool().end());
  return SeatOwnPolicies();
}

}  // namespace xworld
