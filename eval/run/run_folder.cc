#include "eval/run/run_folder.h"

#include <unistd.h>

#include <algorithm>
#include <string>
#include <system_error>
#include <utility>

#include "base/file.h"
#include "base/json.h"
#include "base/status.h"
#include "base/utf8.h"
#include "eval/run/checks.h"
#include "eval/run/plan.h"
#include "replay/format.h"

namespace xworld {
namespace {

constexpr size_t kMaxReportMebibytes = 2000;

bool Exists(const std::filesystem::path& path) { return access(path.c_str(), F_OK) == 0; }

absl::Status ReadStored(const std::string& path, size_t max_mebibytes,
                        google::protobuf::Message& message) {
  const absl::StatusOr<std::string> json = ReadFile(path, max_mebibytes);
  return Within(path, json.ok() ? ParseStoredJson(*json, message) : json.status());
}

// Other tools write files of these names too.
bool IsRun(const std::filesystem::path& folder) {
  const absl::StatusOr<v1::Plan> plan = ReadPlan(folder);
  return (plan.ok() && plan->has_config() && !plan->agents().empty()) ||
         (Exists(folder / kReportFile) && ReadReport(folder).ok());
}

}  // namespace

std::vector<std::filesystem::path> FindRuns(const std::filesystem::path& path) {
  namespace fs = std::filesystem;
  std::vector<fs::path> runs;
  std::error_code error;
  if (IsRun(path)) runs.push_back(path);
  for (fs::recursive_directory_iterator entry(path, error), end; !error && entry != end;
       entry.increment(error)) {
    if (std::error_code ignored;
        fs::is_directory(entry->symlink_status(ignored)) && IsRun(*entry)) {
      runs.push_back(*entry);
    }
  }
  std::ranges::sort(runs);
  return runs;
}

absl::Status CheckUnused(const std::filesystem::path& folder) {
  SweepPartialFiles(folder);
  if (std::error_code error; !Exists(folder) || std::filesystem::is_empty(folder, error)) {
    return absl::OkStatus();
  }
  return absl::AlreadyExistsError(
      folder.string() +
      " is not empty; choose another --out, or add --resume to go on with its run");
}

absl::StatusOr<RunFolder> RunFolder::Open(const std::filesystem::path& path, const v1::Plan& plan,
                                          bool resume) {
  XW_RETURN_IF_ERROR(MakeFolders(path));
  XW_ASSIGN_OR_RETURN(FolderLock lock, LockFolder(path));
  if (resume && Exists(path / kPlanFile)) {
    const absl::StatusOr<std::string> stored = ReadFile(path / kPlanFile, kMaxPlanMebibytes);
    XW_RETURN_IF_ERROR(
        Within(path.string(), stored.ok() ? CheckCanResume(*stored, plan) : stored.status()));
  } else {
    const absl::Status unused = CheckUnused(path);
    if (!unused.ok()) return resume ? Invalid(path.string(), " holds no run to resume") : unused;
    XW_RETURN_IF_ERROR(WriteFile(path / kPlanFile, ToJson(plan)));
  }
  for (const v1::Plan::Agent& agent : plan.agents()) {
    XW_RETURN_IF_ERROR(MakeFolders(path / agent.replay_folder()));
    SweepPartialFiles(path / agent.replay_folder());
  }
  return RunFolder(path, plan, std::move(lock));
}

RunFolder::RunFolder(std::filesystem::path path, v1::Plan plan, FolderLock lock)
    : path_(std::move(path)), plan_(std::move(plan)), lock_(std::move(lock)) {}

bool RunFolder::Finished() const { return Exists(path_ / kReportFile); }

std::filesystem::path RunFolder::ReplayPath(int agent, int episode) const {
  return path_ / ReplayFile(plan_.agents(agent).replay_folder(), episode);
}

std::optional<v1::EpisodeRecord> RunFolder::Stored(int agent, int episode) const {
  const absl::StatusOr<Replay> replay = Replay::Read(ReplayPath(agent, episode));
  if (!replay.ok()) return std::nullopt;
  const v1::EpisodeRecord& outcome = replay->message().outcome();
  const bool whole = outcome.episode_seed() == SeedOf(plan_, episode) && IsFinished(outcome);
  return whole ? std::optional(outcome) : std::nullopt;
}

absl::Status RunFolder::Store(int agent, int episode, std::string_view replay) const {
  // One that a power cut damages fails its checksum, and is played again.
  return WriteFile(ReplayPath(agent, episode), replay, {.replace = true, .sync = false});
}

absl::StatusOr<v1::Report> ReadReport(const std::filesystem::path& folder) {
  const std::string path = folder / kReportFile;
  if (const absl::StatusOr<v1::Plan> plan = ReadPlan(folder); plan.ok() && IsTournament(*plan)) {
    return Invalid(folder.string(), " holds a tournament, not an evaluation");
  }
  if (!Exists(path) && Exists(folder / kPlanFile)) {
    return Invalid("the run in ", folder.string(), " is not finished; resume it first");
  }
  v1::Report report;
  XW_RETURN_IF_ERROR(ReadStored(path, kMaxReportMebibytes, report));
  XW_RETURN_IF_ERROR(Within(path, CheckReport(report)));
  return report;
}

absl::StatusOr<google::protobuf::RepeatedPtrField<v1::MethodRuns>> ReadMethods(
    const std::vector<std::string>& folders) {
  const auto name_of = [](const std::string& folder) {
    return (std::filesystem::absolute(folder) / "")
        .lexically_normal()
        .parent_path()
        .filename()
        .string();
  };
  google::protobuf::RepeatedPtrField<v1::MethodRuns> methods;
  for (const std::string& folder : folders) {
    const std::vector<std::filesystem::path> runs =
        folder.empty() ? std::vector<std::filesystem::path>() : FindRuns(folder);
    if (runs.empty()) return Invalid("'", folder, "' holds no run that `eval --out` wrote");
    if (std::ranges::count(folders, folder) > 1) return Invalid(folder, " is given twice");
    v1::MethodRuns& method = *methods.Add();
    const auto alike = [&](const std::string& other) {
      return !other.empty() && name_of(other) == name_of(folder);
    };
    method.set_name(AsUtf8(std::ranges::count_if(folders, alike) > 1 ? folder : name_of(folder)));
    for (const std::filesystem::path& path : runs) {
      v1::MethodRuns::Run& run = *method.add_runs();
      run.set_source(AsUtf8(path.string()));
      XW_ASSIGN_OR_RETURN(v1::Report report, ReadReport(path));
      for (v1::AgentSummary& agent : *report.mutable_agents()) agent.clear_records();
      *run.mutable_report() = report;  // A copy keeps no room for them.
    }
  }
  return methods;
}

absl::StatusOr<v1::Plan> ReadPlan(const std::filesystem::path& folder) {
  v1::Plan plan;
  XW_RETURN_IF_ERROR(ReadStored(folder / kPlanFile, kMaxPlanMebibytes, plan));
  return plan;
}

}  // namespace xworld
