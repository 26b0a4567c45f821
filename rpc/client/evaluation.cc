#include "rpc/client/evaluation.h"

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <unordered_map>

#include "absl/strings/str_join.h"
#include "agents/registry.h"
#include "base/progress.h"
#include "base/status.h"
#include "base/utf8.h"
#include "configs/loader.h"
#include "eval/report/overview.h"
#include "eval/report/report_files.h"
#include "eval/run/plan.h"
#include "eval/run/run_folder.h"
#include "eval/stats/summary.h"
#include "replay/format.h"
#include "rpc/client/remote_batch.h"

namespace xworld {
namespace {

using Agents = google::protobuf::RepeatedPtrField<v1::Agent>;

// One agent's episodes, or a tournament's races.
class Performer {
 public:
  Performer(const v1::Plan& plan, int index, RemoteBatch& batch,
            const std::optional<RunFolder>& folder)
      : plan_(plan),
        index_(index),
        batch_(batch),
        folder_(folder),
        progress_(IsTournament(plan) ? "racing" : plan.agents(index).name(), plan.episodes()) {
    for (int episode = 0; episode < plan.episodes(); ++episode) {
      const auto stored = folder ? folder->Stored(index, episode) : std::nullopt;
      *performance_.add_records() = stored.value_or(v1::EpisodeRecord());
      done_ += int{stored.has_value()};
    }
  }

  // Plays those of every `stride`-th episode that are not stored yet, and stores their replays.
  // Their seeds must differ. `list` has the agents, and `seating` is the whole plan's.
  absl::Status Play(int first, int stride, v1::StartListRequest list,
                    std::span<const int32_t> seating = {}) {
    const size_t players = seating.size() / plan_.episodes();
    std::unordered_map<uint64_t, int> episode_of;
    for (int episode = first; episode < plan_.episodes(); episode += stride) {
      if (IsFinished(performance_.records(episode))) continue;
      list.add_seeds(SeedOf(plan_, episode));
      episode_of[SeedOf(plan_, episode)] = episode;
      for (const int32_t agent : seating.subspan(episode * players, players)) {
        list.add_seating(agent);
      }
    }
    if (episode_of.empty()) return absl::OkStatus();

    const auto begin = std::chrono::steady_clock::now();
    XW_RETURN_IF_ERROR(batch_.StartList(std::move(list)));
    int64_t steps = 0;
    for (bool over = false; !over; progress_.Show(done_)) {
      XW_ASSIGN_OR_RETURN(const v1::Results results, batch_.PlayList());
      XW_RETURN_IF_ERROR(Keep(results, episode_of));
      steps += results.progress().steps();
      over = results.progress().done();
    }
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - begin;
    performance_.set_steps_per_second(static_cast<double>(steps) / elapsed.count());
    return absl::OkStatus();
  }

  v1::Performance& performance() { return performance_; }

 private:
  absl::Status Keep(const v1::Results& results,
                    const std::unordered_map<uint64_t, int>& episode_of) {
    for (const v1::Recordings::File& file : results.recordings().files()) {
      if (folder_) {
        XW_RETURN_IF_ERROR(folder_->Store(index_, episode_of.at(file.episode_seed()), file.data()));
      }
    }
    if (results.recordings().dropped() > 0) {
      return absl::ResourceExhaustedError(
          "the replays under way do not fit the server's buffer; resume with a lower --num-envs");
    }
    for (const v1::EpisodeRecord& record : results.progress().ended()) {
      *performance_.mutable_records(episode_of.at(record.episode_seed())) = record;
    }
    done_ += results.progress().ended_size();
    return absl::OkStatus();
  }

  const v1::Plan& plan_;
  const int index_;
  RemoteBatch& batch_;
  const std::optional<RunFolder>& folder_;
  Progress progress_;
  v1::Performance performance_;
  int done_ = 0;
};

absl::StatusOr<std::unique_ptr<RemoteBatch>> CreateBatch(const v1::Plan& plan, int num_envs,
                                                         const Endpoint& endpoint) {
  return RemoteBatch::Create(Connect(endpoint), plan.config(),
                             std::min(num_envs, plan.episodes() / Players(plan.config())),
                             v1::DISABLED);
}

absl::StatusOr<v1::Report> CarryOut(const v1::Plan& plan, const Agents& agents,
                                    const EvaluationOptions& options, const Endpoint& endpoint,
                                    ThreadPool& pool) {
  XW_ASSIGN_OR_RETURN(const auto batch, CreateBatch(plan, options.num_envs, endpoint));
  std::optional<RunFolder> folder;
  if (std::filesystem::path path = options.out; !path.empty()) {
    if (const std::string name = PartName(plan); !name.empty()) path /= name;
    XW_ASSIGN_OR_RETURN(folder, RunFolder::Open(path, plan, options.resume));
    if (folder->Finished()) return ReadReport(path);
    XW_RETURN_IF_ERROR(batch->Record(kAllGames));
  }
  google::protobuf::RepeatedPtrField<v1::Performance> performances;
  for (int i = 0; i < agents.size(); ++i) {
    v1::StartListRequest list;
    *list.add_agents() = agents[i];
    Performer performer(plan, i, *batch, folder);
    XW_RETURN_IF_ERROR(performer.Play(0, 1, std::move(list)));
    *performances.Add() = std::move(performer.performance());
  }
  XW_ASSIGN_OR_RETURN(v1::Report report, MakeReport(plan, performances));
  report.set_simd_target(batch->spec().simd_target());
  if (folder) XW_RETURN_IF_ERROR(FinishRun(*folder, report, pool));
  return report;
}

absl::StatusOr<v1::PlanEvaluationRequest> Prepare(const EvaluationOptions& options) {
  if (options.agents.empty()) return Invalid("--agent names no agent");
  if (options.resume && options.out.empty()) return Invalid("--resume needs the run's --out");
  v1::PlanEvaluationRequest request;
  request.set_suite(AsUtf8(options.suite));
  v1::Plan& wanted = *request.mutable_plan();
  XW_ASSIGN_OR_RETURN(*wanted.mutable_config(), LoadConfig(options.config));
  for (const std::string& setting : options.settings) {
    XW_RETURN_IF_ERROR(ApplySetting(AsUtf8(setting), *wanted.mutable_config()));
  }
  if (options.players > 0) wanted.mutable_config()->set_players(options.players);
  for (const std::string& key : options.sweep) request.add_sweep(AsUtf8(key));
  wanted.set_config_name(
      AsUtf8(absl::StrCat(options.config, options.settings.empty() ? "" : " with ",
                          absl::StrJoin(options.settings, ", "))));
  if (options.trained_steps) wanted.set_trained_steps(*options.trained_steps);
  wanted.set_seed(options.seed);
  wanted.set_episodes(options.episodes);
  for (const std::string& name : options.agents) {
    XW_ASSIGN_OR_RETURN(const std::optional<std::string> file, ReadAgentFile(name));
    file ? request.add_agents()->set_file(*file) : request.add_agents()->set_name(AsUtf8(name));
    wanted.add_agents()->set_name(AsUtf8(name));
  }
  return request;
}

// Of the folder that holds the parts of a suite or a sweep.
absl::Status CheckRoot(const EvaluationOptions& options, const v1::Evaluation& evaluation) {
  const std::filesystem::path root = options.out;
  const auto begun = [&root](const v1::Evaluation::Part& part) {
    return ReadPlan(root / PartName(part.plan())).ok();
  };
  if (root.empty() || PartName(evaluation.parts(0).plan()).empty() ||
      (options.resume && std::ranges::any_of(evaluation.parts(), begun))) {
    return absl::OkStatus();
  }
  return CheckUnused(root);
}

}  // namespace

absl::StatusOr<v1::SuiteReport> Evaluate(const EvaluationOptions& options,
                                         absl::FunctionRef<void(const v1::Report&)> show) {
  ThreadPool pool(AvailableCores());
  v1::Request request;
  XW_ASSIGN_OR_RETURN(*request.mutable_plan_evaluation(), Prepare(options));
  const Agents& agents = request.plan_evaluation().agents();
  XW_ASSIGN_OR_RETURN(const Dialled server, Dial(options.server));
  XW_ASSIGN_OR_RETURN(const v1::Response planned, Connect(server.endpoint)->Call(request));
  XW_RETURN_IF_ERROR(CheckRoot(options, planned.evaluation()));
  v1::SuiteReport all;
  all.set_suite(options.suite);
  for (const v1::Evaluation::Part& part : planned.evaluation().parts()) {
    v1::Report& report = *all.add_reports();
    XW_ASSIGN_OR_RETURN(report, CarryOut(part.plan(), agents, options, server.endpoint, pool));
    show(report);
    for (v1::AgentSummary& agent : *report.mutable_agents()) agent.clear_records();
  }
  return all;
}

absl::StatusOr<Tournament> HoldTournament(const EvaluationOptions& options) {
  v1::Request request;
  XW_ASSIGN_OR_RETURN(*request.mutable_plan_evaluation(), Prepare(options));
  request.mutable_plan_evaluation()->set_tournament(true);
  XW_ASSIGN_OR_RETURN(const Dialled server, Dial(options.server));
  XW_ASSIGN_OR_RETURN(const v1::Response planned, Connect(server.endpoint)->Call(request));
  const v1::Evaluation::Part& part = planned.evaluation().parts(0);
  const v1::Plan& plan = part.plan();
  XW_ASSIGN_OR_RETURN(const auto batch, CreateBatch(plan, options.num_envs, server.endpoint));
  std::optional<RunFolder> folder;
  if (!options.out.empty()) {
    XW_ASSIGN_OR_RETURN(folder, RunFolder::Open(options.out, plan, options.resume));
    XW_RETURN_IF_ERROR(batch->Record(kAllGames));
  }
  v1::StartListRequest list;
  *list.mutable_agents() = request.plan_evaluation().agents();
  Performer performer(plan, 0, *batch, folder);
  for (int rotation = 0, players = Players(plan.config()); rotation < players; ++rotation) {
    XW_RETURN_IF_ERROR(performer.Play(rotation, players, list, part.seating()));
  }
  const Records& races = performer.performance().records();
  XW_ASSIGN_OR_RETURN(const v1::Standings standings, MakeStandings(plan, races));
  const Overview overview = TournamentOverview(standings, plan, races);
  if (folder) XW_RETURN_IF_ERROR(WriteFiles(folder->path(), overview.files));
  return Tournament{standings, overview.text};
}

}  // namespace xworld
