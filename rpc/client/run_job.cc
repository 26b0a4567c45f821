#include "rpc/client/run_job.h"

#include <optional>

#include "absl/cleanup/cleanup.h"
#include "base/progress.h"
#include "base/status.h"
#include "base/version.h"
#include "rpc/client/out_folder.h"

namespace xworld {
namespace {

// A server that has no jobs refuses them as it would any unknown field.
absl::Status ExplainRefusal(const absl::Status& refusal, const Endpoint& endpoint) {
  if (!absl::IsInvalidArgument(refusal)) return refusal;
  const absl::StatusOr<v1::ServerStatus> status = AskStatus(endpoint);
  if (!status.ok() || status->protocol_version() >= kProtocolVersion) return refusal;
  return absl::FailedPreconditionError(
      absl::StrCat("the server at ", endpoint.address, " (XWorld ", status->version(),
                   ") is older than this client; upgrade the server"));
}

}  // namespace

absl::StatusOr<v1::JobResult> RunJob(const v1::StartJobRequest& job, const ServerChoice& server,
                                     absl::FunctionRef<void(const v1::JobUpdate&)> show) {
  XW_ASSIGN_OR_RETURN(const Dialled dialled, Dial(server));
  const std::unique_ptr<Connection> connection = Connect(dialled.endpoint);
  v1::Request request;
  *request.mutable_start_job() = job;
  const absl::StatusOr<v1::Response> response = connection->Call(request);
  if (!response.ok()) return ExplainRefusal(response.status(), dialled.endpoint);
  const v1::StartJobResponse& started = response->job_started();
  const absl::Cleanup close = [&] {
    request.mutable_close()->set_batch(started.job());
    connection->Call(request).IgnoreError();  // The lease frees what this cannot.
  };
  std::unique_ptr<OutFolder> folder;
  if (const std::string out = job.evaluation().out() + job.training().out(); !out.empty()) {
    const bool resume = job.evaluation().resume() || job.training().resume();
    XW_ASSIGN_OR_RETURN(folder, OutFolder::Open(out, resume));
  }

  std::optional<Progress> bar;
  std::string label;
  v1::ContinueJobRequest& call = *request.mutable_continue_job();
  call.set_job(started.job());
  while (true) {
    call.set_sequence(call.sequence() + 1);
    XW_ASSIGN_OR_RETURN(const v1::Response reply, connection->Call(request));
    const v1::JobUpdate& update = reply.job_update();
    call.clear_found();
    if (folder) {
      for (const v1::FileChange& change : update.files()) XW_RETURN_IF_ERROR(folder->Apply(change));
      XW_RETURN_IF_ERROR(folder->Answer(update, started.answer_bytes(), call));
    }
    if (!update.summaries().empty()) bar.reset();
    if (!update.summaries().empty() || !update.trained().empty()) show(update);
    if (update.has_result()) return update.result();
    if (const v1::JobUpdate::Progress& progress = update.progress(); progress.total() > 0) {
      if (!bar || progress.label() != label) {
        bar.emplace(label = progress.label(), progress.total());
      }
      bar->Show(progress.done());
    }
  }
}

}  // namespace xworld
