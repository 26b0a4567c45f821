#include "rpc/jobs/training.h"

#include <deque>

#include "base/differences.h"
#include "base/json.h"
#include "base/status.h"
#include "base/utf8.h"
#include "eval/report/training_report.h"
#include "eval/run/run_folder.h"
#include "eval/run/training_folder.h"
#include "rpc/jobs/client_files.h"
#include "rpc/jobs/evaluation.h"
#include "rpc/jobs/evaluation_plans.h"
#include "rpc/jobs/training_run.h"
#include "rpc/jobs/training_trial.h"

namespace xworld {
namespace {

namespace fs = std::filesystem;

// The runs train for this long between two words with the client.
constexpr auto kTurn = std::chrono::milliseconds(200);
constexpr size_t kMaxStateMebibytes = 2000;
constexpr int kProgressUnits = 1000;

// Lets an evaluation use the client's folders, and keeps its scores for the run's report.
class ScoreCollector final : public JobClient {
 public:
  explicit ScoreCollector(JobClient& client) : client_(client) {}

  void Tell(v1::JobUpdate update) override {
    for (const v1::Summary& summary : update.summaries()) {
      const v1::AgentSummary& agent = summary.report().agents(0);
      v1::TrainingRun::Score& score = scores.emplace_back();
      score.set_task(summary.name());
      score.set_episodes(agent.episodes());
      if (summary.report().config().has_cost()) score.set_cost(agent.totals().cost());
      score.set_mean(agent.score().mean());
    }
    update.clear_summaries();
    update.clear_progress();
    client_.Tell(std::move(update));
  }

  v1::ContinueJobRequest Ask(v1::JobUpdate question) override {
    return client_.Ask(std::move(question));
  }

  std::vector<v1::TrainingRun::Score> scores;

 private:
  JobClient& client_;
};

// A file may have moved, and still be the same world or agent.
v1::TrainingPlan WithoutNames(v1::TrainingPlan plan) {
  for (v1::TrainingPlan::World& world : *plan.mutable_worlds()) world.clear_name();
  for (v1::Plan::Agent& opponent : *plan.mutable_opponents()) {
    if (!opponent.fingerprint().empty()) opponent.clear_name();
  }
  if (plan.has_start()) plan.mutable_start()->clear_name();
  return plan;
}

class Training {
 public:
  Training(const PlannedTraining& planned, Host& host, JobClient& client)
      : planned_(planned),
        job_(planned.job),
        plans_(planned.plans),
        out_(job_.out()),
        host_(host),
        client_(client),
        files_(client, host),
        results_(plans_.runs_size()) {
    for (int run = 0; run < plans_.runs_size(); ++run) waiting_.push_back(run);
  }

  absl::StatusOr<v1::JobResult> Run() {
    if (job_.resume()) XW_RETURN_IF_ERROR(CheckSameRuns());
    while (!waiting_.empty() || !active_.empty()) {
      XW_RETURN_IF_ERROR(StartMore());
      WritePlans();
      XW_RETURN_IF_ERROR(TakeTurn());
    }
    if (job_.has_share()) return result_;
    const bool alone = plans_.runs(0).folder().empty();
    const Document document =
        alone ? TrainingTables(plans_.runs(0), results_[0]) : TrainingSummary(plans_, results_);
    if (!out_.empty()) files_.Write(out_, document.files());
    result_.set_text(document.text());
    result_.set_html(document.cell());
    return result_;
  }

 private:
  // A folder may gain seeds or points, but each run that it has must stay as it is.
  absl::Status CheckSameRuns() {
    const absl::StatusOr<v1::TrainingPlans> stored = ReadTrainingPlans(files_, out_);
    if (absl::IsNotFound(stored.status())) return CheckEmpty(files_, out_);
    XW_RETURN_IF_ERROR(stored.status());
    for (const v1::TrainingPlan& had : stored->runs()) {
      const auto plan = std::ranges::find(plans_.runs(), had.folder(), &v1::TrainingPlan::folder);
      const std::string changes =
          plan == plans_.runs().end()
              ? "this one lacks the run in " + (out_ / had.folder()).string() +
                    ". A folder can gain seeds or values only where it was begun with --seeds or "
                    "that --sweep"
              : Differences(WithoutNames(had), kTrainingPlansFile, WithoutNames(*plan), "this one");
      if (changes.empty()) continue;
      return absl::FailedPreconditionError(
          absl::StrCat(job_.out(), ": cannot resume, because this is another run:\n", changes));
    }
    begun_ = true;
    gained_runs_ = stored->runs_size() < plans_.runs_size();
    return absl::OkStatus();
  }

  // All the plans come first, so that a folder shows which runs it lacks. A job that the server has
  // no room for leaves nothing behind.
  void WritePlans() {
    if (out_.empty() || std::exchange(plans_written_, true)) return;
    const FileFlags flags = {.sync = true, .is_new = !begun_};
    if (gained_runs_) files_.Remove(out_ / kPageFile);
    if (!begun_ || gained_runs_) files_.Write(out_ / kTrainingPlansFile, ToJson(plans_), flags);
    for (const v1::TrainingPlan& plan : plans_.runs()) {
      if (plan.folder().empty()) continue;
      v1::TrainingPlans own;
      (*own.add_runs() = plan).clear_folder();
      files_.Write(out_ / plan.folder() / kTrainingPlansFile, ToJson(own));
    }
  }

  // Gives what the run's folder has saved, and removes the events that came after that.
  absl::StatusOr<v1::TrainingState> ReadState(const fs::path& folder) {
    if (!begun_) return v1::TrainingState();
    const absl::StatusOr<std::string> file = files_.Read(folder / kResumeFile, kMaxStateMebibytes);
    if (!absl::IsNotFound(file.status())) XW_RETURN_IF_ERROR(file.status());
    XW_ASSIGN_OR_RETURN(v1::TrainingState state,
                        file.ok() ? ParseTrainingState(*file) : v1::TrainingState());
    if (state.finished()) return state;
    for (const auto& entry :
         files_.List(folder / kEventsFolder).value_or(std::vector<FileSource::Entry>())) {
      if (entry.name >= EventsName(state.run().curve_size()) && entry.name <= EventsName(99999)) {
        files_.Remove(folder / kEventsFolder / entry.name);
      }
    }
    return state;
  }

  absl::Status StartMore() {
    while (!waiting_.empty() && std::ssize(active_) < most_active_) {
      const int number = waiting_.front();
      const fs::path folder = out_ / plans_.runs(number).folder();
      absl::StatusOr<v1::TrainingState> saved = ReadState(folder);
      if (saved.ok() && job_.has_share() && std::ranges::count(job_.share().runs(), number) == 0) {
        if (!saved->finished()) {
          (*result_.mutable_unfinished())[number] = plans_.runs(number).folder();
        }
        waiting_.pop_front();
        continue;
      }
      auto run = std::make_unique<TrainingRun>(planned_, number, host_);
      const absl::Status started = saved.ok() ? run->Start(*std::move(saved)) : saved.status();
      if (absl::IsResourceExhausted(started) && !active_.empty()) {
        most_active_ = std::ssize(active_);
        break;
      }
      XW_RETURN_IF_ERROR(absl::IsInvalidArgument(started) && begun_
                             ? Invalid((folder / kResumeFile).string(), ": ", started.message(),
                                       "; without that file, the run starts again")
                             : started);
      active_.push_back(std::move(run));
      waiting_.pop_front();
    }
    return absl::OkStatus();
  }

  absl::Status TakeTurn() {
    // A run that has a thread to itself never waits for another.
    ThreadPool& pool = std::ssize(active_) < host_.pool.threads() ? host_.pool : own_thread_;
    const auto until = TrainingRun::Clock::now() + kTurn;
    std::vector<absl::Status> statuses(active_.size());
    host_.pool.ForEach(static_cast<int>(active_.size()),
                       [&](int i) { statuses[i] = active_[i]->Advance(until, pool); });
    for (size_t i = 0; i < active_.size(); ++i) {
      TrainingRun& run = *active_[i];
      WriteFiles(run);
      XW_RETURN_IF_ERROR(statuses[i]);
      if (run.AwaitsScores()) XW_RETURN_IF_ERROR(ScoreOnSuite(run));
      if (run.finished()) TellResult(run);
    }
    std::erase_if(active_, [](const auto& run) { return run->finished(); });
    ShowProgress();
    return absl::OkStatus();
  }

  void WriteFiles(TrainingRun& run) { files_.Write(out_ / run.plan().folder(), run.TakeFiles()); }

  absl::Status ScoreOnSuite(TrainingRun& run) {
    const int64_t steps = run.result().checkpoints().rbegin()->steps();
    const fs::path folder = run.plan().folder();
    v1::EvaluationJob job;
    *job.mutable_plan() =
        SuitePlan(run.plan(), (folder / "checkpoints" / StepsName(steps)).string(), steps);
    job.add_agents()->set_file(run.result().weights());
    job.set_suite(run.plan().suite());
    job.set_out(out_ / folder / "scores" / StepsName(steps));
    job.set_resume(begun_);
    job.set_num_envs(kTrialGames);
    XW_ASSIGN_OR_RETURN(std::vector<v1::Plan> plans, PlanEvaluation(job, host_));
    ScoreCollector collector(client_);
    XW_RETURN_IF_ERROR(Evaluate(job, plans, host_, collector).status());
    XW_RETURN_IF_ERROR(run.SetScores(collector.scores, host_.pool));
    WriteFiles(run);
    return absl::OkStatus();
  }

  void TellResult(const TrainingRun& run) {
    v1::JobUpdate update;
    v1::TrainingRun& result = *update.add_trained() = run.result();
    if (!out_.empty()) {
      result.set_policy(AsUtf8((out_ / run.plan().folder() / kPolicyFile).string()));
    }
    update.add_trained_html(TrainingPlots(run.plan(), result).cell());
    (results_[result.number()] = result).clear_weights();
    client_.Tell(std::move(update));
  }

  void ShowProgress() {
    double done = plans_.runs_size() - static_cast<double>(waiting_.size() + active_.size());
    for (const auto& run : active_) {
      done += static_cast<double>(run->result().steps()) / static_cast<double>(run->plan().steps());
    }
    client_.TellProgress("training", static_cast<int>(kProgressUnits * done / plans_.runs_size()),
                         kProgressUnits);
  }

  const PlannedTraining& planned_;
  const v1::TrainingJob& job_;
  const v1::TrainingPlans& plans_;
  const fs::path out_;
  Host& host_;
  JobClient& client_;
  ClientFiles files_;
  ThreadPool own_thread_{1};
  ptrdiff_t most_active_ = host_.pool.threads();
  bool begun_ = false;  // The folder had its plans when the job started.
  bool gained_runs_ = false;
  bool plans_written_ = false;
  std::deque<int> waiting_;
  std::vector<std::unique_ptr<TrainingRun>> active_;
  std::vector<v1::TrainingRun> results_;
  v1::JobResult result_;
};

}  // namespace

absl::StatusOr<v1::JobResult> Train(const PlannedTraining& planned, Host& host, JobClient& client) {
  return Training(planned, host, client).Run();
}

}  // namespace xworld
