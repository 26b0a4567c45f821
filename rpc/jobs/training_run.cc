#include "rpc/jobs/training_run.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_format.h"
#include "base/cancel_scope.h"
#include "base/status.h"
#include "base/table.h"
#include "env/batch/spec.h"
#include "eval/report/curve_files.h"
#include "eval/report/training_report.h"
#include "eval/run/training_folder.h"
#include "rpc/jobs/training_trial.h"
#include "train/recipe.h"

namespace xworld {
namespace {

constexpr auto kSavingPeriod = std::chrono::seconds(5);
// A checkpoint's episodes fill at least a block of the engine, and grow with the run's length.
constexpr int64_t kStepsPerPreviewEpisode = 1'000'000;
constexpr int64_t kMostPreviewEpisodes = 512;
// A world's trial needs this for its recording, and a suite about as much.
constexpr int64_t kBytesPerTrial = 24 << 20;
constexpr int kCostEpisodes = 64;
constexpr int kLateCostEpisodes = 768;
constexpr double kLateShare = 0.88;

}  // namespace

std::string EventsName(int first_point) {
  return absl::StrFormat("events.out.tfevents.%05d", first_point);
}

TrainingRun::TrainingRun(const PlannedTraining& planned, int number, Host& host)
    : planned_(planned), number_(number), plan_(planned.plans.runs(number)), host_(host) {}

absl::Status TrainingRun::Start(v1::TrainingState saved) {
  state_ = std::move(saved);
  v1::TrainingRun& run = *state_.mutable_run();
  run.set_number(number_);
  run.set_seed(plan_.seed());
  run.set_name(plan_.folder());
  *run.mutable_point() = plan_.point();
  if (finished()) return absl::OkStatus();

  const int games = plan_.learner().num_envs();
  const Holdings holdings = {.engines = games / learner::kTile,
                             .games = games,
                             .result_rows = int64_t{3} * games,
                             .saved_games = int64_t{2} * games,
                             .bytes = Trainer::Bytes(plan_)};
  XW_ASSIGN_OR_RETURN(room_.games, host_.games.Take(games));
  XW_ASSIGN_OR_RETURN(room_.memory, host_.Reserve(holdings, MakeSpec(plan_.worlds(0).config(),
                                                                     games, v1::NEXT_STEP)));
  XW_RETURN_IF_ERROR(HoldRoomForTrials());
  const auto make_opponent = [this](int index, const v1::Spec& spec) {
    return MakeOpponent(index, spec);
  };
  XW_ASSIGN_OR_RETURN(trainer_, Trainer::Create(plan_, planned_.scenarios,
                                                planned_.start ? &*planned_.start : nullptr,
                                                make_opponent, host_.pool));
  checkpoint_steps_ = trainer_->CheckpointSteps();
  saved_points_ = run.curve_size();
  if (run.checkpoints_size() != std::ranges::count_if(checkpoint_steps_, [&](int64_t steps) {
        return steps <= run.steps();
      })) {
    return Invalid("it is not of this run");
  }
  if (run.steps() > 0) return trainer_->Restore(state_);
  run.set_weights(trainer_->Policy());
  return absl::OkStatus();
}

std::vector<const v1::TrainingPlan::World*> TrainingRun::DistinctWorlds() const {
  std::vector<const v1::TrainingPlan::World*> worlds;
  for (std::set<std::string> seen; const v1::TrainingPlan::World& world : plan_.worlds()) {
    if (seen.insert(world.SerializeAsString()).second) worlds.push_back(&world);
  }
  return worlds;
}

// A run that has begun must not fail at a checkpoint because other work has filled the server.
absl::Status TrainingRun::HoldRoomForTrials() {
  XW_ASSIGN_OR_RETURN(trial_room_.games, host_.games.Take(kTrialGames));
  XW_ASSIGN_OR_RETURN(trial_room_.memory,
                      host_.Reserve({.bytes = std::ssize(DistinctWorlds()) * kBytesPerTrial}));
  return absl::OkStatus();
}

absl::StatusOr<Agent*> TrainingRun::MakeOpponent(int index, const v1::Spec& spec) {
  XW_ASSIGN_OR_RETURN(opponents_.emplace_back(),
                      MakeRacer(planned_.job.opponents(index).agent(), spec, host_));
  return opponents_.back().agent.get();
}

absl::Status TrainingRun::Advance(Clock::time_point until, ThreadPool& pool) {
  v1::TrainingRun& run = *state_.mutable_run();
  while (!finished() && !awaits_scores_ && Clock::now() < until) {
    CancelScope::Check();
    if (trial_room_.games == nullptr) HoldRoomForTrials().IgnoreError();
    const int64_t next_checkpoint = checkpoint_steps_[run.checkpoints_size()];
    if (!run.diverged().empty()) {
      // It is scored to the end, so that a comparison of methods does not lose their failures.
      XW_RETURN_IF_ERROR(MakeCheckpoint(next_checkpoint, pool));
      continue;
    }
    XW_ASSIGN_OR_RETURN(const std::optional<v1::CurvePoint> point, trainer_->Update(pool));
    host_.steps += StepsPerUpdate(plan_.learner());
    if (trainer_->diverged()) {
      const int64_t good = run.checkpoints().empty() ? 0 : run.checkpoints().rbegin()->steps();
      run.set_diverged(
          absl::StrCat("The run diverged at ", Grouped(static_cast<double>(trainer_->steps())),
                       " steps, and keeps its policy of ", Grouped(static_cast<double>(good)),
                       " steps. Lower learner.learning_rate and learner.muon_rate."));
    }
    if (!point) continue;
    v1::CurvePoint& added = *run.add_curve() = *point;
    if (plan_.learner().has_cost_limit()) XW_RETURN_IF_ERROR(FollowCost(added));
    run.set_steps(point->steps());
    run.set_seconds(point->seconds());
    if (run.steps() == next_checkpoint) {
      const bool picks = run.steps() == plan_.steps() && plan_.learner().has_cost_limit();
      run.set_weights(picks ? state_.closest_policy() : trainer_->Policy());
      AddFile(absl::StrCat("checkpoints/", StepsName(run.steps()), "/", kPolicyFile),
              run.weights());
      XW_RETURN_IF_ERROR(MakeCheckpoint(run.steps(), pool));
    } else if (Clock::now() - saved_at_ >= kSavingPeriod) {
      XW_RETURN_IF_ERROR(Save(pool));
    }
  }
  return absl::OkStatus();
}

absl::Status TrainingRun::MakeCheckpoint(int64_t steps, ThreadPool& pool) {
  v1::TrainingRun::Checkpoint& checkpoint = *state_.mutable_run()->add_checkpoints();
  checkpoint.set_steps(steps);
  awaits_scores_ = !plan_.suite().empty();
  trial_room_ = {};
  const std::vector worlds = DistinctWorlds();
  const int64_t wanted = awaits_scores_ ? 0 : plan_.steps() / kStepsPerPreviewEpisode;
  const TrialEpisodes episodes = {
      .count = static_cast<int>(std::clamp<int64_t>(wanted / kBlockGames * kBlockGames, kBlockGames,
                                                    kMostPreviewEpisodes)),
      .at_once = kTrialGames / static_cast<int>(worlds.size())};
  std::vector<absl::StatusOr<Trial>> previews(awaits_scores_ ? 1 : worlds.size());
  pool.ForEach(static_cast<int>(previews.size()), [&](int i) {
    previews[i] = TryPolicy(result().weights(), *worlds[i], episodes, planned_, host_);
  });
  for (const absl::StatusOr<Trial>& preview : previews) {
    XW_RETURN_IF_ERROR(preview.status());
    *checkpoint.add_scores() = preview->score;
  }
  state_.add_replays(previews[0]->typical_replay);
  AddFile(DriveFile(steps), previews[0]->typical_replay);
  return awaits_scores_ ? absl::OkStatus() : Save(pool);
}

absl::Status TrainingRun::SetScores(std::span<const v1::TrainingRun::Score> scores,
                                    ThreadPool& pool) {
  state_.mutable_run()->mutable_checkpoints()->rbegin()->mutable_scores()->Assign(scores.begin(),
                                                                                  scores.end());
  awaits_scores_ = false;
  return Save(pool);
}

// The limit is for the policy as it is used, which draws nothing, so its cost needs episodes of its
// own. That cost jumps about from one stretch to the next, and so the run ends with whichever of
// its last policies came closest.
absl::Status TrainingRun::FollowCost(v1::CurvePoint& point) {
  trial_room_ = {};
  const std::string weights = trainer_->Policy();
  const bool is_late =
      static_cast<double>(point.steps()) > kLateShare * static_cast<double>(plan_.steps());
  const TrialEpisodes episodes = {
      .count = (is_late ? kLateCostEpisodes : kCostEpisodes) / plan_.worlds_size(),
      .at_once = kTrialGames,
      .seed = RandomBits(plan_.seed(), Purpose::kRedrawnSeed, point.steps())};
  for (const v1::TrainingPlan::World& world : plan_.worlds()) {
    XW_ASSIGN_OR_RETURN(const Trial trial, TryPolicy(weights, world, episodes, planned_, host_));
    point.set_cost(point.cost() + trial.score.cost() / plan_.worlds_size());
  }
  trainer_->FollowCost(point);
  const double miss = std::abs(point.cost() - plan_.learner().cost_limit());
  if (is_late && (state_.closest_policy().empty() || miss < state_.closest_miss())) {
    state_.set_closest_policy(weights);
    state_.set_closest_miss(miss);
  }
  return absl::OkStatus();
}

// The state goes last, so a folder has all the files that its state stands for.
absl::Status TrainingRun::Save(ThreadPool& pool) {
  const v1::TrainingRun& run = state_.run();
  state_.set_finished(run.checkpoints_size() == std::ssize(checkpoint_steps_));
  if (planned_.job.out().empty() || (!finished() && !run.diverged().empty())) {
    return absl::OkStatus();
  }
  state_.clear_learner();
  state_.clear_games();
  state_.clear_pool();
  if (saved_points_ < run.curve_size()) {
    AddFile(absl::StrCat(kEventsFolder, "/", EventsName(saved_points_)),
            CurveEvents(run, saved_points_));
  }
  AddFile(std::string(kCurveFile), CurveCsv(run));
  if (finished()) {
    AddFile(std::string(kPolicyFile), run.weights());
    std::ranges::copy(TrainingReport(plan_, state_, pool).files(), std::back_inserter(files_));
  } else {
    XW_RETURN_IF_ERROR(trainer_->Save(state_));
  }
  AddFile(std::string(kResumeFile), Wrap(kTrainingFormat, state_.SerializeAsString()));
  saved_points_ = run.curve_size();
  saved_at_ = Clock::now();
  return absl::OkStatus();
}

void TrainingRun::AddFile(std::string name, std::string data) {
  if (!planned_.job.out().empty()) files_.push_back({std::move(name), std::move(data)});
}

}  // namespace xworld
