#include "rpc/jobs/job.h"

#include "absl/strings/str_join.h"
#include "base/status.h"
#include "eval/report/reports.h"
#include "eval/run/replay_finder.h"
#include "eval/run/run_folder.h"
#include "eval/stats/aggregate.h"
#include "eval/stats/summary.h"
#include "rpc/jobs/client_files.h"
#include "rpc/jobs/evaluation.h"
#include "rpc/jobs/evaluation_plans.h"
#include "rpc/jobs/play_list.h"
#include "rpc/jobs/training.h"

namespace xworld {
namespace {

absl::StatusOr<v1::JobResult> Run(const v1::AggregateJob& job, Host& host, JobClient& client) {
  ClientFiles files(client, host);
  v1::JobResult result;
  XW_ASSIGN_OR_RETURN(const Metric metric, FindMetric(job.metric()));
  XW_ASSIGN_OR_RETURN(*result.mutable_aggregate(), Aggregate(job.methods(), files, metric));
  const Document document = AggregateReport(result.aggregate(), metric);
  if (!job.out().empty()) files.Write(job.out(), document.files());
  result.set_text(document.text());
  result.set_html(document.cell());
  return result;
}

absl::StatusOr<v1::JobResult> Run(const v1::LoadReportJob& job, Host& host, JobClient& client) {
  ClientFiles files(client, host);
  v1::JobUpdate update;
  v1::Summary& summary = *update.add_summaries();
  v1::Report& report = *summary.mutable_report();
  XW_ASSIGN_OR_RETURN(report, ReadReport(files, job.folder()));
  auto& agents = *report.mutable_agents();
  const auto chosen = job.has_agent()
                          ? std::ranges::find(agents, job.agent(), &v1::AgentSummary::name)
                          : agents.begin();
  if (chosen == agents.end() || (!job.has_agent() && agents.size() > 1)) {
    const auto quoted = [](std::string* out, const auto& agent) {
      *out += "'" + agent.name() + "'";
    };
    return Invalid(job.folder(), ": choose one of [", absl::StrJoin(agents, ", ", quoted),
                   "] as the agent of Report.load");
  }
  agents.SwapElements(0, static_cast<int>(chosen - agents.begin()));
  agents.DeleteSubrange(1, agents.size() - 1);
  report.clear_comparisons();
  Summarise(agents[0]);  // The stored intervals may be those of an older method.
  report.set_interval_method(kIntervalMethod);
  const Document document = EvaluationPlots(report);
  summary.set_text(document.text());
  summary.set_html(document.cell());
  client.Tell(std::move(update));
  return v1::JobResult();
}

absl::StatusOr<v1::JobResult> Run(const v1::FindReplaysJob& job, Host& host, JobClient& client) {
  ClientFiles files(client, host);
  XW_ASSIGN_OR_RETURN(const WholeReplays found, FindWholeReplays(files, job.path(), job.agent()));
  v1::JobResult result;
  result.mutable_replays()->Add(found.paths.begin(), found.paths.end());
  if (found.config) *result.mutable_config() = *found.config;
  return result;
}

absl::StatusOr<v1::JobResult> Run(const v1::PlayJob& job, Host& host, JobClient& client) {
  const auto pass_on = [&](std::span<v1::Episode> ended) {
    v1::JobUpdate update;
    for (v1::Episode& episode : ended) *update.add_episodes() = std::move(episode);
    client.Tell(std::move(update));
    return absl::OkStatus();
  };
  XW_RETURN_IF_ERROR(
      PlayList(job.list(), {.agents = {&job.agent()}}, job.num_envs(), host, pass_on));
  return v1::JobResult();
}

}  // namespace

void JobClient::TellProgress(std::string_view label, int done, int total) {
  v1::JobUpdate update;
  update.mutable_progress()->set_label(label);
  update.mutable_progress()->set_done(done);
  update.mutable_progress()->set_total(total);
  Tell(std::move(update));
}

absl::StatusOr<Job> PrepareJob(const v1::StartJobRequest& request, Host& host) {
  const auto later = [&host](const auto& job) -> Job {
    return [job, &host](JobClient& client) { return Run(job, host, client); };
  };
  if (request.has_aggregate()) return later(request.aggregate());
  if (request.has_load_report()) return later(request.load_report());
  if (request.has_find_replays()) return later(request.find_replays());
  if (request.has_play()) return later(request.play());
  if (request.has_training()) {
    XW_ASSIGN_OR_RETURN(PlannedTraining planned, PlanTraining(request.training(), host));
    return [training = std::move(planned), &host](JobClient& client) {
      return Train(training, host, client);
    };
  }
  if (!request.has_evaluation()) return Invalid("the request holds no job");
  XW_ASSIGN_OR_RETURN(std::vector<v1::Plan> planned, PlanEvaluation(request.evaluation(), host));
  return [job = request.evaluation(), plans = std::move(planned),
          &host](JobClient& client) mutable { return Evaluate(job, plans, host, client); };
}

}  // namespace xworld
