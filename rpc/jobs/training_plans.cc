#include "rpc/jobs/training_plans.h"

#include <cmath>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "agents/onnx/model.h"
#include "agents/registry.h"
#include "base/differences.h"
#include "base/status.h"
#include "configs/loader.h"
#include "env/batch/spec.h"
#include "eval/run/plan.h"
#include "eval/run/scenario.h"
#include "eval/run/sweep.h"
#include "eval/run/training_folder.h"
#include "rpc/host/hosted_agent.h"
#include "train/policy_file.h"
#include "train/recipe.h"
#include "train/trainer.h"

namespace xworld {
namespace {

constexpr int kMaxWorlds = 16;
constexpr int kMaxOpponents = 16;
constexpr int kMaxSettings = 100;
constexpr int kMaxCheckpoints = 100;
constexpr int kDefaultCheckpoints = 4;
constexpr double kMaxSteps = 9e11;
constexpr std::string_view kLearnerPrefix = "learner.";

absl::StatusOr<int64_t> ParseSteps(std::string_view given) {
  if (given.empty()) return kDefaultTrainingSteps;
  const std::string number =
      absl::StrReplaceAll(absl::AsciiStrToLower(given.substr(0, 100)),
                          {{"k", "e3"}, {"m", "e6"}, {"b", "e9"}, {"g", "e9"}, {"_", ""}});
  double steps = 0;
  if (absl::SimpleAtod(number, &steps) && steps >= 1 && steps <= kMaxSteps &&
      std::fmod(steps, 1) == 0) {
    return static_cast<int64_t>(steps);
  }
  return Invalid("steps must be a whole number from 1 to 9e11, such as 50M or 5e7, but is '",
                 given.substr(0, 100), "'");
}

absl::StatusOr<WeightsFile> ReadStart(const v1::Agent& agent) {
  const std::string_view file = agent.has_file() ? agent.file() : BuiltInWeights(agent.name());
  if (file.empty() || IsOnnx(file)) {
    return Invalid("training can start only from an .xww file, or from trained or racer");
  }
  return ReadWeights(file);
}

class TrainingPlanner {
 public:
  TrainingPlanner(PlannedTraining& planned, Host& host)
      : planned_(planned), job_(planned.job), host_(host) {}

  absl::Status Plan() {
    XW_RETURN_IF_ERROR(CheckJob());
    XW_RETURN_IF_ERROR(ReadCommonParts());
    XW_ASSIGN_OR_RETURN(const std::vector<SweepPoint> points, SweepPoints(job_.sweep()));
    const int seeds = job_.has_seeds() ? job_.seeds() : 1;
    XW_RETURN_IF_ERROR(CheckRange("seeds", seeds, 1, kMaxTrainingRuns));
    XW_RETURN_IF_ERROR(
        CheckRange("the number of runs", std::ssize(points) * seeds, 1, kMaxTrainingRuns));
    XW_RETURN_IF_ERROR(CheckRange("the first seed", job_.seed(), 0, UINT64_MAX - (seeds - 1)));
    std::map<std::string, std::string> names;  // The key is the serialised plan.
    for (const SweepPoint& point : points) {
      const std::string name = PointName(point);
      absl::StatusOr<v1::TrainingPlan> plan = PlanAt(point);
      XW_RETURN_IF_ERROR(point.empty() ? plan.status() : Within(name, plan.status()));
      const auto [same, is_new] = names.emplace(plan->SerializeAsString(), name);
      if (!is_new) {
        return Invalid("the sweep has one run twice: as ", same->second, " and as ", name);
      }
      *plan->mutable_point() = point;
      for (int i = 0; i < seeds; ++i) {
        v1::TrainingPlan& run = *planned_.plans.add_runs() = *plan;
        run.set_seed(job_.seed() + i);
        run.set_folder(job_.has_seeds()
                           ? absl::StrCat(name, name.empty() ? "" : "/", "seed-", run.seed())
                           : name);
      }
    }
    for (const int run : job_.share().runs()) {
      XW_RETURN_IF_ERROR(CheckRange("a shared run", run, 0, planned_.plans.runs_size() - 1));
    }
    return absl::OkStatus();
  }

 private:
  absl::Status CheckJob() const {
    if (job_.out().empty() && job_.resume()) {
      return Invalid("a run can resume only with its folder");
    }
    if (job_.out().empty() && !job_.suite().empty()) {
      return Invalid("a suite's scores need a folder to go into");
    }
    XW_RETURN_IF_ERROR(CheckRange("the number of worlds", job_.worlds_size(), 0, kMaxWorlds));
    XW_RETURN_IF_ERROR(CheckRange("the number of settings", job_.settings_size(), 0, kMaxSettings));
    return CheckRange("the number of opponents", job_.opponents_size(), 0, kMaxOpponents);
  }

  // The common plan's worlds have only the keys that the user gave.
  absl::Status ReadCommonParts() {
    XW_ASSIGN_OR_RETURN(const int64_t steps, ParseSteps(job_.steps()));
    common_.set_steps(steps);
    common_.set_checkpoints(job_.has_checkpoints() ? job_.checkpoints() : kDefaultCheckpoints);
    XW_RETURN_IF_ERROR(CheckRange("checkpoints", common_.checkpoints(), 1, kMaxCheckpoints));
    common_.set_suite(job_.suite());
    std::map<std::string, std::string> configs;  // The key is the world's name.
    for (const v1::TrainingJob::World& given : job_.worlds()) {
      v1::TrainingPlan::World& world = *common_.add_worlds();
      world.set_name(given.name().empty() ? absl::StrCat("world ", common_.worlds_size())
                                          : given.name());
      XW_RETURN_IF_ERROR(CheckName(world.name()));
      XW_ASSIGN_OR_RETURN(*world.mutable_config(),
                          MergeConfigs(given.config_texts(), given.config()));
      const std::string config = world.config().SerializeAsString();
      if (configs.emplace(world.name(), config).first->second != config) {
        absl::StrAppend(world.mutable_name(), " (world ", common_.worlds_size(), ")");
      }
    }
    for (size_t i = 0; job_.worlds().empty() && i < kDefaultTrainingWorlds.size(); ++i) {
      v1::TrainingPlan::World& world = *common_.add_worlds();
      world.set_name(kDefaultTrainingWorlds[i]);
      XW_ASSIGN_OR_RETURN(*world.mutable_config(), Preset(world.name()));
    }
    if (job_.has_start()) {
      XW_RETURN_IF_ERROR(CheckName(job_.start().name()));
      absl::StatusOr<WeightsFile> start = ReadStart(job_.start().agent());
      XW_RETURN_IF_ERROR(Within(job_.start().name(), start.status()));
      common_.mutable_start()->set_name(job_.start().name());
      common_.mutable_start()->set_fingerprint(start->fingerprint);
      start_shape_ = ShapeOf(*start);
      planned_.start = *std::move(start);
    }
    for (const std::string& setting : job_.settings()) XW_RETURN_IF_ERROR(Apply(setting, common_));
    return absl::OkStatus();
  }

  static absl::Status Apply(const std::string& setting, v1::TrainingPlan& plan) {
    const std::string_view text = absl::StripLeadingAsciiWhitespace(setting);
    if (absl::StartsWithIgnoreCase(text, kLearnerPrefix)) {
      return ApplyLearnerSetting(text.substr(kLearnerPrefix.size()), *plan.mutable_learner());
    }
    for (v1::TrainingPlan::World& world : *plan.mutable_worlds()) {
      const absl::Status applied = ApplySetting(setting, *world.mutable_config());
      if (absl::StartsWith(applied.message(), "config: unknown key")) {
        return Invalid(applied.message(), ", and the learner's as ", kLearnerPrefix, "KEY");
      }
      XW_RETURN_IF_ERROR(applied);
    }
    return absl::OkStatus();
  }

  // The keys that are fixed for a batch default to those of the start.
  Config StartKeys() const {
    Config keys;
    const Config* made = planned_.start ? &planned_.start->config : nullptr;
    keys.set_observation_version(made ? made->observation_version() : kDefaultTrainingObservation);
    if (made == nullptr) return keys;
    keys.set_action(made->action());
    keys.set_frame_skip(made->frame_skip());
    return keys;
  }

  absl::Status ResolveWorld(Config& given) const {
    Config config = StartKeys();
    config.set_players(std::min(job_.opponents_size() + 1, kMaxPlayers));
    if (!given.has_reward()) *config.mutable_reward() = RecipeReward();
    Merge(given, config);
    XW_ASSIGN_OR_RETURN(given, Resolve(config));
    if (given.observation() != Config::STATE) {
      return Invalid(
          "xworld train learns from the state only; for pixels or objects, begin with the PyTorch "
          "examples python/examples/imitate_pixels.py and ppo.py");
    }
    if ((given.players() > 1) != (job_.opponents_size() > 0)) {
      return Invalid("players is ", given.players(),
                     ", but a race needs opponents, and opponents need a race");
    }
    if (!planned_.start) return absl::OkStatus();
    const Config made = StartKeys();
    Config keys = made;
    keys.set_observation_version(given.observation_version());
    keys.set_action(given.action());
    keys.set_frame_skip(given.frame_skip());
    return CheckSame(keys, "the config", made, "the start's weights");
  }

  absl::StatusOr<v1::TrainingPlan> PlanAt(const SweepPoint& point) {
    v1::TrainingPlan plan = common_;
    for (const v1::Setting& setting : point) XW_RETURN_IF_ERROR(Apply(SettingText(setting), plan));
    for (int i = 0; i < plan.worlds_size(); ++i) {
      v1::TrainingPlan::World& world = *plan.mutable_worlds(i);
      const Config given = world.config();
      XW_RETURN_IF_ERROR(ResolveWorld(*world.mutable_config()));
      if (i < job_.worlds_size() && !job_.worlds(i).scenarios().empty()) {
        XW_RETURN_IF_ERROR(AddScenarios(i, given, world));
      }
      XW_RETURN_IF_ERROR(
          Within(absl::StrCat(world.name(), " does not mix with ", plan.worlds(0).name()),
                 CheckKeepsBatchKeys(world.config(), plan.worlds(0).config())));
    }
    const Config& config = plan.worlds(0).config();
    XW_ASSIGN_OR_RETURN(*plan.mutable_learner(),
                        ResolveLearner(plan.learner(), config, plan.steps(),
                                       start_shape_ ? &*start_shape_ : nullptr));
    const auto has_cost = [](const auto& world) { return world.config().has_cost(); };
    if (plan.learner().has_cost_limit() && !std::ranges::any_of(plan.worlds(), has_cost)) {
      return Invalid("learner: cost_limit needs a config with a cost, such as cost.near=1");
    }
    const int64_t update = StepsPerUpdate(plan.learner());
    plan.set_steps((plan.steps() + update - 1) / update * update);
    for (const v1::TrainingJob::NamedAgent& opponent : job_.opponents()) {
      XW_RETURN_IF_ERROR(CheckName(opponent.name()));
      XW_RETURN_IF_ERROR(
          Within(opponent.name(), Describe(opponent, config, *plan.add_opponents())));
    }
    if (plan.suite().empty()) return plan;
    XW_RETURN_IF_ERROR(MakePlans(SuitePlan(plan, "policy", 0), plan.suite()).status());
    return plan;
  }

  // The points of a sweep share their scenarios, unless it changes the world.
  absl::Status AddScenarios(int index, Config given, v1::TrainingPlan::World& world) {
    const Config& batch = world.config();
    given.set_observation_version(batch.observation_version());
    given.set_action(batch.action());
    given.set_frame_skip(batch.frame_skip());
    std::string& checksum = checksums_[{index, given.SerializeAsString()}];
    if (checksum.empty()) {
      if (batch.players() > 1) return Invalid("a scenario has one player, and so no opponents");
      XW_ASSIGN_OR_RETURN(std::vector<v1::Scenario> made,
                          MakeScenarios(job_.worlds(index).scenarios(), given));
      XW_ASSIGN_OR_RETURN(planned_.memory.emplace_back(),
                          host_.Reserve({.states = 2 * std::ssize(made)}));
      std::vector<v1::GameState> states;
      std::string bytes;
      for (v1::Scenario& scenario : made) {
        states.emplace_back(std::move(*scenario.mutable_state())).AppendToString(&bytes);
      }
      checksum = absl::StrCat(states.size(), "-", absl::Hex(Checksum(bytes)));
      planned_.scenarios.emplace(checksum, std::move(states));
    }
    world.set_scenarios(checksum);
    return absl::OkStatus();
  }

  absl::Status Describe(const v1::TrainingJob::NamedAgent& opponent, const Config& config,
                        v1::Plan::Agent& planned) {
    const bool is_self = opponent.agent().name() == kSelf;
    planned.set_name(is_self ? kSelf : opponent.name() == kSelf ? "./self" : opponent.name());
    if (is_self) return absl::OkStatus();
    if (IsOnnx(opponent.agent().file())) {
      return Invalid(
          "an ONNX model cannot be an opponent in training, since its bits differ between "
          "machines");
    }
    XW_ASSIGN_OR_RETURN(const HostedAgent made,
                        MakeRacer(opponent.agent(), MakeSpec(config, 1, v1::NEXT_STEP), host_));
    planned.set_fingerprint(made.agent->Fingerprint());
    return absl::OkStatus();
  }

  PlannedTraining& planned_;
  const v1::TrainingJob& job_;
  Host& host_;
  v1::TrainingPlan common_;
  std::map<std::pair<int, std::string>, std::string> checksums_;  // The key is world and config.
  std::optional<learner::Shape> start_shape_;
};

}  // namespace

v1::Plan SuitePlan(const v1::TrainingPlan& training, std::string_view agent, int64_t steps) {
  v1::Plan plan;
  plan.add_agents()->set_name(agent);
  plan.set_trained_steps(steps);
  plan.set_replays("none");
  plan.mutable_config()->set_action(training.worlds(0).config().action());
  plan.mutable_config()->set_frame_skip(training.worlds(0).config().frame_skip());
  for (const v1::TrainingPlan::World& world : training.worlds()) {
    if (!world.config().has_cost() || plan.config().has_cost()) continue;
    *plan.mutable_config()->mutable_cost() = world.config().cost();
  }
  return plan;
}

absl::StatusOr<PlannedTraining> PlanTraining(const v1::TrainingJob& job, Host& host) {
  PlannedTraining planned = {.job = job};
  XW_RETURN_IF_ERROR(TrainingPlanner(planned, host).Plan());
  return planned;
}

}  // namespace xworld
