#include "train/recipe.h"

#include <algorithm>
#include <bit>

#include "absl/log/check.h"
#include "absl/strings/match.h"
#include "base/differences.h"
#include "base/status.h"
#include "configs/loader.h"
#include "google/protobuf/text_format.h"

namespace xworld {
namespace {

constexpr std::string_view kRecipe = R"(
    hidden: [64, 64, 64] activation: RELU mirror: true
    horizon: 16 epochs: 1 minibatches: 1 sample_share: 0.125
    clip: 0.2 value_weight: 10 steer_entropy: 0.035 entropy: 0.015
    optimizer: MUON learning_rate: 0.007 muon_rate: 0.015 muon_momentum: 0.87 muon_decay: 0.01
    max_gradient_norm: 0.5 warmup: 0)";

// Without more entropy, the noise of continuous actions dies down too soon.
constexpr std::string_view kContinuous = "steer_entropy: 0.08 entropy: 0.03";

// A policy that can drive already is moved gently, and its critic has yet to learn anything.
constexpr std::string_view kFineTuning =
    "num_envs: 1024 learning_rate: 0.002 muon_rate: 0.005 warmup: 0.1";

// The discount and lambda lose these shares on each frame, so they look as far ahead at any skip.
constexpr double kDiscountPerFrame = 0.015 / 4;
constexpr double kLambdaPerFrame = 0.25 / 4;

// A short run needs many small updates, and a long one gains from larger ones.
constexpr int64_t kStepsPerGame = 40'000;

constexpr int kMaxHiddenLayers = 8;
constexpr int kMaxHiddenWidth = 1024;

void Merge(const v1::Learner& changes, v1::Learner& learner) {
  if (!changes.hidden().empty()) learner.clear_hidden();
  learner.MergeFrom(changes);
}

absl::Status CheckShape(const v1::Learner& l) {
  XW_RETURN_IF_ERROR(CheckRange("hidden's number of layers", l.hidden_size(), 1, kMaxHiddenLayers));
  for (const int width : l.hidden()) {
    XW_RETURN_IF_ERROR(CheckRange("hidden", width, 2, kMaxHiddenWidth));
    if (l.mirror() && width % 2 == 1) {
      return Invalid("hidden must be even for the mirror's pairs of neurons, but is ", width);
    }
  }
  return absl::OkStatus();
}

absl::Status CheckLimits(const v1::Learner& l) {
  XW_RETURN_IF_ERROR(CheckShape(l));
  XW_RETURN_IF_ERROR(CheckRange("num_envs", l.num_envs(), learner::kTile, 1 << 16));
  if (l.num_envs() % learner::kTile != 0) {
    return Invalid("num_envs must be a multiple of ", learner::kTile, ", but is ", l.num_envs());
  }
  for (const absl::Status& status : {
           CheckRange("horizon", l.horizon(), 1, 1024),
           CheckRange("epochs", l.epochs(), 1, 64),
           CheckRange("minibatches", l.minibatches(), 1, 1024),
           CheckRange("sample_share", l.sample_share(), 0.01f, 1),
           CheckRange("discount", l.discount(), 0, 1),
           CheckRange("gae_lambda", l.gae_lambda(), 0, 1),
           CheckRange("clip", l.clip(), 0, 100),
           CheckRange("value_weight", l.value_weight(), 0, 1000),
           CheckRange("steer_entropy", l.steer_entropy(), 0, 100),
           CheckRange("entropy", l.entropy(), 0, 100),
           CheckRange("learning_rate", l.learning_rate(), 0, 1000),
           CheckRange("muon_rate", l.muon_rate(), 0, 1000),
           CheckRange("muon_momentum", l.muon_momentum(), 0, 0.999f),
           CheckRange("muon_decay", l.muon_decay(), 0, 1),
           CheckRange("max_gradient_norm", l.max_gradient_norm(), 1e-6f, 1e6),
           CheckRange("cost_limit", l.has_cost_limit() ? l.cost_limit() : 1, 1e-6f, 1e12f),
           CheckRange("warmup", l.warmup(), 0, 1),
       }) {
    XW_RETURN_IF_ERROR(status);
  }
  return absl::OkStatus();
}

v1::Learner ShapeKeys(const learner::Shape& shape) {
  v1::Learner keys;
  keys.mutable_hidden()->Assign(shape.hidden.begin(), shape.hidden.end());
  keys.set_activation(static_cast<v1::Learner::Activation>(shape.activation));
  keys.set_mirror(shape.mirror);
  return keys;
}

learner::Shape ShapeOf(const v1::Learner& l, const Config& config) {
  return {.observation_version = config.observation_version(),
          .hidden = {l.hidden().begin(), l.hidden().end()},
          .activation = static_cast<Activation>(l.activation()),
          .mirror = l.mirror()};
}

}  // namespace

Config::Reward RecipeReward() {
  Config::Reward reward;
  reward.set_progress(0.002);
  reward.set_contact(-1);
  reward.set_fall(-1);
  return reward;
}

absl::Status ApplyLearnerSetting(std::string_view setting, v1::Learner& changes) {
  if (absl::EqualsIgnoreCase(setting, "cost_limit=none") || setting == "cost_limit=null") {
    changes.clear_cost_limit();
    return absl::OkStatus();
  }
  v1::Learner one;
  XW_RETURN_IF_ERROR(Within("learner", ReadSetting(setting, one)));
  Merge(one, changes);
  return absl::OkStatus();
}

absl::StatusOr<v1::Learner> ResolveLearner(const v1::Learner& changes, const Config& config,
                                           int64_t steps, const learner::Shape* start) {
  v1::Learner l;
  CHECK(google::protobuf::TextFormat::ParseFromString(kRecipe, &l));
  l.set_num_envs(static_cast<int>(
      std::clamp<uint64_t>(std::bit_floor<uint64_t>(steps / kStepsPerGame), 128, 1024)));
  l.set_discount(static_cast<float>(std::max(1 - kDiscountPerFrame * config.frame_skip(), 0.5)));
  l.set_gae_lambda(static_cast<float>(std::max(1 - kLambdaPerFrame * config.frame_skip(), 0.5)));
  if (config.action() == Config::CONTINUOUS) {
    CHECK(google::protobuf::TextFormat::MergeFromString(kContinuous, &l));
  }
  if (start != nullptr) {
    CHECK(google::protobuf::TextFormat::MergeFromString(kFineTuning, &l));
    Merge(ShapeKeys(*start), l);
  }
  Merge(changes, l);
  XW_RETURN_IF_ERROR(Within("learner", CheckLimits(l)));
  if (start == nullptr) return l;
  learner::Shape had = *start;
  had.mirror = had.mirror && l.mirror();  // The mirror can be given up.
  XW_RETURN_IF_ERROR(Within("learner", CheckSame(ShapeKeys(ShapeOf(l, config)), "the settings",
                                                 ShapeKeys(had), "the start's weights")));
  return l;
}

learner::PpoSettings PpoSettingsOf(const v1::TrainingPlan& plan) {
  const v1::Learner& l = plan.learner();
  const Config& config = plan.worlds(0).config();
  return {.shape = ShapeOf(l, config),
          .continuous = config.action() == Config::CONTINUOUS,
          .horizon = l.horizon(),
          .epochs = l.epochs(),
          .minibatches = l.minibatches(),
          .sample_share = l.sample_share(),
          .discount = l.discount(),
          .gae_lambda = l.gae_lambda(),
          .loss = {.clip = l.clip(),
                   .value = l.value_weight(),
                   .entropy = l.entropy(),
                   .steer_entropy = l.steer_entropy()},
          .optimizer = {.muon = l.optimizer() == v1::Learner::MUON,
                        .adam_rate = l.learning_rate(),
                        .muon_rate = l.muon_rate(),
                        .muon_momentum = l.muon_momentum(),
                        .muon_decay = l.muon_decay(),
                        .max_gradient_norm = l.max_gradient_norm()},
          .warmup = l.warmup(),
          .seed = plan.seed(),
          .updates = plan.steps() / StepsPerUpdate(l)};
}

}  // namespace xworld
