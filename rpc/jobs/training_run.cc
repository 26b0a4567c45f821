#include "rpc/jobs/training_run.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "base/cancel_scope.h"
#include "base/status.h"
#include "base/table.h"
#include "env/batch/spec.h"
#include "eval/report/curve_files.h"
#include "eval/report/training_report.h"
#include "eval/run/training_folder.h"
#include "rpc/jobs/play_list.h"
#include "train/recipe.h"

namespace xworld {
namespace {

constexpr auto kSavingPeriod = std::chrono::seconds(5);
// They fill one block of the engine, and so cost no more than one episode would.
constexpr int kPreviewEpisodes = kBlockGames;
constexpr int kLongestPreview = 100'000;  // In frames.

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
  XW_ASSIGN_OR_RETURN(games_, host_.games.Take(games));
  XW_ASSIGN_OR_RETURN(
      memory_, host_.Reserve(holdings, MakeSpec(plan_.worlds(0).config(), games, v1::NEXT_STEP)));
  const auto make_opponent = [this](int index, const v1::Spec& spec) {
    return MakeOpponent(index, spec);
  };
  XW_ASSIGN_OR_RETURN(trainer_, Trainer::Create(plan_, planned_.scenarios,
                                                planned_.start ? &*planned_.start : nullptr,
                                                make_opponent, host_.pool));
  checkpoint_steps_ = trainer_->CheckpointSteps();
  saved_points_ = run.curve_size();
  if (run.steps() == 0) {
    run.set_weights(trainer_->Policy());
    return absl::OkStatus();
  }
  if (run.checkpoints_size() != std::ranges::count_if(checkpoint_steps_, [&](int64_t steps) {
        return steps <= run.steps();
      })) {
    return Invalid("it is not of this run");
  }
  return trainer_->Restore(state_);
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
    *run.add_curve() = *point;
    run.set_steps(point->steps());
    run.set_seconds(point->seconds());
    if (run.steps() == next_checkpoint) {
      run.set_weights(trainer_->Policy());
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
  std::vector<absl::StatusOr<Preview>> previews(awaits_scores_ ? 1 : plan_.worlds_size());
  pool.ForEach(static_cast<int>(previews.size()),
               [&](int i) { previews[i] = Try(plan_.worlds(i)); });
  for (const absl::StatusOr<Preview>& preview : previews) {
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

// A race is against the opponents that do not change: those but "self", or else the start, or else
// `scripted`.
absl::StatusOr<TrainingRun::Preview> TrainingRun::Try(const v1::TrainingPlan::World& world) const {
  v1::Agent policy, scripted;
  policy.set_file(result().weights());
  scripted.set_name("scripted");
  Drivers drivers = {.agents = {&policy}};
  for (const v1::TrainingJob::NamedAgent& opponent : planned_.job.opponents()) {
    if (opponent.agent().name() != kSelf) drivers.agents.push_back(&opponent.agent());
  }
  const int players = world.config().players();
  if (players > 1 && drivers.agents.size() == 1) {
    drivers.agents.push_back(planned_.start ? &planned_.job.start().agent() : &scripted);
  }
  v1::EpisodeList list;
  *list.mutable_config() = world.config();
  list.mutable_config()->set_max_frames(std::min(world.config().max_frames(), kLongestPreview));
  list.set_record(true);
  for (int episode = 0; episode < kPreviewEpisodes; ++episode) {
    list.add_seeds(EvaluationSeed(0, episode));
    if (!world.scenarios().empty()) {
      const std::vector<v1::GameState>& states = planned_.scenarios.at(world.scenarios());
      *list.mutable_starts()->add_states() = states[episode * states.size() / kPreviewEpisodes];
      list.mutable_starts()->add_of_seeds(episode);
    }
    for (int p = 0; players > 1 && p < players; ++p) {
      drivers.seating.push_back(
          p == kPlayer ? 0 : 1 + (episode + p) % static_cast<int>(drivers.agents.size() - 1));
    }
  }
  std::vector<v1::Episode> played;
  XW_RETURN_IF_ERROR(PlayList(list, drivers, 0, host_, [&](std::span<v1::Episode> ended) {
    std::ranges::move(ended, std::back_inserter(played));
    return absl::OkStatus();
  }));
  std::ranges::stable_sort(played, {},
                           [](const v1::Episode& each) { return each.record().score(); });
  Preview preview = {.typical_replay = played[kPreviewEpisodes / 2].replay()};
  v1::TrainingRun::Score& score = preview.score;
  score.set_task(world.name());
  score.set_episodes(kPreviewEpisodes);
  for (const v1::Episode& episode : played) {
    score.set_mean(score.mean() + episode.record().score() / kPreviewEpisodes);
    if (players == 1) continue;
    score.set_wins(score.wins() +
                   (episode.record().players(kPlayer).place() == 1 ? 1.0 / kPreviewEpisodes : 0));
  }
  return preview;
}

// The state goes last, so a folder has all the files that its state stands for.
absl::Status TrainingRun::Save(ThreadPool& pool) {
  const v1::TrainingRun& run = state_.run();
  state_.set_finished(run.checkpoints_size() == std::ssize(checkpoint_steps_));
  if (planned_.job.out().empty() || (!finished() && !run.diverged().empty()))
    return absl::OkStatus();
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
