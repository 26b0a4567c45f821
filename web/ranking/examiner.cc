#include "web/ranking/examiner.h"

#include <algorithm>
#include <utility>

#include "absl/log/log.h"
#include "base/cancel_scope.h"
#include "base/status.h"
#include "base/utf8.h"
#include "configs/loader.h"
#include "eval/stats/intervals.h"
#include "rpc/jobs/evaluation.h"
#include "rpc/jobs/evaluation_plans.h"

namespace xworld::web {
namespace {

constexpr int kGamesAtOnce = 256;
constexpr std::chrono::seconds kRetryPeriod(5);

void SetScore(std::vector<double> scores, auto& message) {
  std::ranges::sort(scores);
  message.set_score(Mean(scores));
  if (const Interval interval =
          MeanIntervals(scores, /*also_iqm=*/false, Extremes{0, scores.back()})[0]) {
    *message.mutable_score_interval() = *interval;
  }
}

v1::EvaluationJob JobOf(const std::string& file, const Config& config) {
  v1::EvaluationJob job;
  job.set_suite("standard-v0");
  job.set_num_envs(kGamesAtOnce);
  job.set_send_records(true);
  job.add_agents()->set_file(file);
  job.mutable_plan()->add_agents()->set_name("the agent");
  *job.mutable_plan()->mutable_config() = config;
  return job;
}

// Puts each task's score into the entry. The job has no folder, so it asks nothing.
class Scorer final : public JobClient {
 public:
  Scorer(int tasks, int episodes, ranking::Entry& entry)
      : tasks_(tasks), means_(episodes), entry_(entry) {}

  void Tell(v1::JobUpdate update) override {
    for (const v1::Summary& summary : update.summaries()) {
      std::vector<double> scores;
      for (const v1::EpisodeRecord& record : summary.report().agents(0).records()) {
        means_[scores.size()] += record.score() / tasks_;
        scores.push_back(record.score());
      }
      ranking::Entry::Task& task = *entry_.add_tasks();
      task.set_preset(summary.name());
      SetScore(scores, task);
      // The tasks share their seeds, so the interval is over each seed's mean.
      if (entry_.tasks_size() == tasks_) SetScore(means_, entry_);
    }
  }

  v1::ContinueJobRequest Ask(v1::JobUpdate /*question*/) override { return {}; }

 private:
  const int tasks_;
  std::vector<double> means_;
  ranking::Entry& entry_;
};

}  // namespace

Examiner::Examiner(Store& store, const ServiceOptions& options,
                   std::chrono::duration<double> patience)
    : store_(store),
      host_(options),
      patience_(patience),
      worker_([this](const std::stop_token& stop) { Work(stop); }) {}

absl::StatusOr<Submission> Examiner::Admit(std::string file, const std::string& config) {
  v1::ConfigText text;
  text.set_json(config.empty() ? "{}" : config);
  XW_ASSIGN_OR_RETURN(Config keys, ParseConfig(text));
  keys.mutable_camera()->set_renderer(Config::Camera::CPU);  // Its bytes never differ.
  if (absl::Status fits = PlanEvaluation(JobOf(file, keys), host_).status(); !fits.ok()) {
    keys.set_action(Config::CONTINUOUS);
    if (!PlanEvaluation(JobOf(file, keys), host_).ok()) return fits;
  }
  return Submission{std::move(file), keys.SerializeAsString()};
}

absl::Status Examiner::Examine(const Submission& submission, const std::stop_token& stop,
                               ranking::Entry& entry) try {
  const auto deadline = std::chrono::steady_clock::now() + patience_;
  const auto demand = [&](Demand /*outer*/) {
    const bool over = stop.stop_requested() || std::chrono::steady_clock::now() >= deadline;
    return over ? Demand::kNever : Demand::kNow;
  };
  const CancelScope scope(demand);
  Config config;
  if (!config.ParseFromString(submission.config)) return Invalid("its config is damaged");
  const v1::EvaluationJob job = JobOf(submission.file, config);
  XW_ASSIGN_OR_RETURN(std::vector<v1::Plan> plans, PlanEvaluation(job, host_));
  for (v1::Plan& plan : plans) {
    plan.set_seed(store_.seed());
    plan.set_episodes(store_.episodes());
  }
  Scorer scorer(static_cast<int>(plans.size()), store_.episodes(), entry);
  return Evaluate(job, plans, host_, scorer).status();
} catch (const Abandoned&) {
  return absl::DeadlineExceededError(
      absl::StrCat("it took longer than the ranking's ", patience_.count(), " seconds"));
} catch (const std::bad_alloc&) {
  return absl::ResourceExhaustedError("the server ran out of memory");
}

absl::Status Examiner::ExamineNext(const std::stop_token& stop) {
  XW_ASSIGN_OR_RETURN(ranking::Entry entry, store_.FirstQueued());
  XW_ASSIGN_OR_RETURN(const Submission submission, store_.Submitted(entry.id()));
  const absl::Status played = Examine(submission, stop, entry);
  if (stop.stop_requested()) return absl::OkStatus();  // It stays queued, for the next start.
  entry.set_state(played.ok() ? ranking::Entry::RANKED : ranking::Entry::FAILED);
  entry.set_problem(AsUtf8(played.message()));
  if (!played.ok()) entry.clear_tasks();
  return store_.Finish(entry);
}

void Examiner::Work(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    const absl::Status status = ExamineNext(stop);
    if (status.ok()) continue;
    LOG_IF(ERROR, !absl::IsNotFound(status)) << status.message();
    std::unique_lock lock(mutex_);
    woken_.wait_for(lock, stop, kRetryPeriod, [this] { return called_; });
    called_ = false;
  }
}

void Examiner::Wake() {
  const std::scoped_lock lock(mutex_);
  called_ = true;
  woken_.notify_all();
}

}  // namespace xworld::web
