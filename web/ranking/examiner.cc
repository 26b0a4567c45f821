#include "web/ranking/examiner.h"

#include <algorithm>
#include <utility>

#include "absl/log/log.h"
#include "base/status.h"
#include "base/utf8.h"
#include "configs/loader.h"
#include "env/rules/random.h"
#include "eval/run/play.h"
#include "eval/stats/intervals.h"
#include "rpc/service/memory.h"

namespace xworld::web {
namespace {

constexpr int kGamesAtOnce = 256;
constexpr std::chrono::seconds kRetryPeriod(5);

void SetScore(std::vector<double> scores, auto& message) {
  std::ranges::sort(scores);
  message.set_score(Mean(scores));
  if (const Interval interval = MeanIntervals(scores, /*also_iqm=*/false)[0]) {
    *message.mutable_score_interval() = *interval;
  }
}

}  // namespace

Examiner::Examiner(Store& store, const ServiceOptions& options,
                   std::chrono::duration<double> patience)
    : store_(store),
      host_(options),
      patience_(patience),
      worker_([this](const std::stop_token& stop) { Work(stop); }) {}

absl::StatusOr<std::vector<v1::Plan>> Examiner::Plans(const v1::Agent& agent,
                                                      const Config& config) {
  v1::PlanEvaluationRequest call;
  call.set_suite("standard-v0");
  *call.add_agents() = agent;
  call.mutable_plan()->add_agents()->set_name("the agent");
  *call.mutable_plan()->mutable_config() = config;
  return MakePlans(call, host_);
}

absl::StatusOr<Submission> Examiner::Admit(std::string file, const std::string& config) {
  v1::ConfigText text;
  text.set_json(config.empty() ? "{}" : config);
  absl::StatusOr<Config> keys = ParseConfig(text);
  XW_RETURN_IF_ERROR(keys.status());
  keys->mutable_camera()->set_renderer(Config::Camera::CPU);  // The same bytes everywhere.
  v1::Agent agent;
  agent.set_file(std::move(file));
  if (absl::Status fits = Plans(agent, *keys).status(); !fits.ok()) {
    keys->set_action(Config::CONTINUOUS);
    if (!Plans(agent, *keys).ok()) return fits;
  }
  return Submission{std::move(*agent.mutable_file()), keys->SerializeAsString()};
}

absl::StatusOr<std::vector<double>> Examiner::Scores(const v1::Agent& agent, const Config& config,
                                                     absl::FunctionRef<absl::Status()> go_on) {
  const int games = std::min(kGamesAtOnce, store_.episodes());
  XW_ASSIGN_OR_RETURN(
      const std::unique_ptr<Engine> engine,
      render::CreateEngine({.config = config, .num_envs = games, .autoreset = v1::DISABLED},
                           host_.pool));
  XW_ASSIGN_OR_RETURN(const HostedAgent hosted, MakeAgent(agent, engine->spec(), host_));
  XW_ASSIGN_OR_RETURN(
      const Quota::Share memory,
      host_.memory.Take(games * (3 * ResultBytesPerGame(hosted.view) + hosted.BytesToAct())));
  std::vector<uint64_t> seeds(store_.episodes());
  for (size_t i = 0; i < seeds.size(); ++i) seeds[i] = EvaluationSeed(store_.seed(), i);
  SeedList list(*engine, hosted.view, std::move(seeds));
  while (!list.Done()) {
    XW_RETURN_IF_ERROR(go_on());
    XW_RETURN_IF_ERROR(list.Step(*hosted.agent));
  }
  std::vector<v1::EpisodeRecord>& records = list.news().ended;
  std::ranges::sort(records, {}, &v1::EpisodeRecord::episode_seed);
  std::vector<double> scores(records.size());
  std::ranges::transform(records, scores.begin(), &v1::EpisodeRecord::score);
  return scores;
}

absl::Status Examiner::Examine(const Submission& submission, const std::stop_token& stop,
                               ranking::Entry& entry) try {
  const auto deadline = std::chrono::steady_clock::now() + patience_;
  const auto go_on = [&] {
    if (!stop.stop_requested() && std::chrono::steady_clock::now() < deadline) {
      return absl::OkStatus();
    }
    return absl::DeadlineExceededError(
        absl::StrCat("it took longer than the ranking's ", patience_.count(), " seconds"));
  };
  v1::Agent agent;
  agent.set_file(submission.file);
  Config config;
  if (!config.ParseFromString(submission.config)) return Invalid("its config is damaged");
  XW_ASSIGN_OR_RETURN(const std::vector<v1::Plan> plans, Plans(agent, config));
  // The tasks share their seeds, so the interval is over each seed's mean.
  std::vector<double> means(store_.episodes());
  for (const v1::Plan& plan : plans) {
    XW_ASSIGN_OR_RETURN(const std::vector<double> scores, Scores(agent, plan.config(), go_on));
    for (size_t i = 0; i < means.size(); ++i) means[i] += scores[i] / std::ssize(plans);
    ranking::Entry::Task& task = *entry.add_tasks();
    task.set_preset(plan.config_name());
    SetScore(scores, task);
  }
  SetScore(means, entry);
  return absl::OkStatus();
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
