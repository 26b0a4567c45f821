#include "eval/run/run_folder.h"

#include <algorithm>
#include <optional>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/differences.h"
#include "base/json.h"
#include "base/status.h"
#include "configs/config.h"
#include "eval/run/plan.h"
#include "eval/run/starts.h"
#include "eval/run/suite.h"
#include "eval/run/training_folder.h"
#include "google/protobuf/struct.pb.h"
#include "replay/format.h"

namespace xworld {
namespace {

namespace fs = std::filesystem;
using Entries = std::vector<FileSource::Entry>;

constexpr int kMaxDepth = 256;

absl::Status ResolveConfig(auto& stored) {
  XW_ASSIGN_OR_RETURN(*stored.mutable_config(), Resolve(stored.config()));
  return absl::OkStatus();
}

absl::StatusOr<v1::Report> ParseReport(std::string_view json) {
  v1::Report report;
  XW_RETURN_IF_ERROR(ParseStoredJson(json, report));
  XW_RETURN_IF_ERROR(CheckReport(report));
  XW_RETURN_IF_ERROR(ResolveConfig(report));
  return report;
}

absl::StatusOr<v1::Standings> ParseStandings(std::string_view json) {
  v1::Standings standings;
  XW_RETURN_IF_ERROR(Within("it is damaged", ParseJson(json, standings)));
  XW_RETURN_IF_ERROR(ResolveConfig(standings));
  return standings;
}

template <typename Message>
absl::StatusOr<Message> Read(FileSource& files, const std::string& path, size_t max_mebibytes,
                             absl::StatusOr<Message> (*parse)(std::string_view)) {
  const absl::StatusOr<std::string> json = files.Read(path, max_mebibytes);
  absl::StatusOr<Message> message = json.ok() ? parse(*json) : json.status();
  XW_RETURN_IF_ERROR(Within(path, message.status()));
  return message;
}

// Counts the rows below the heading. A row that is cut short has no line end, and does not count.
int64_t CsvRows(std::string_view csv) {
  int64_t rows = -1;
  bool quoted = false;
  bool blank = true;
  for (const char letter : csv) {
    quoted ^= letter == '"';
    const bool ends = !quoted && (letter == '\n' || letter == '\r');
    rows += ends && !blank;
    blank = ends;
  }
  return rows;
}

// The table of a sweep or of scenarios has a row for each part and agent.
absl::Status CheckHasAllListed(FileSource& files, const fs::path& folder,
                               std::span<const fs::path> runs) {
  const auto is_part = [&](const fs::path& run) { return run.parent_path() == folder; };
  const absl::StatusOr<v1::Plan> first = ReadPlan(files, *std::ranges::find_if(runs, is_part));
  if (!first.ok() || (first->point().empty() && !first->has_scenario())) return absl::OkStatus();
  const std::string_view table = first->has_scenario() ? kScenariosCsvFile : kSweepCsvFile;
  const int64_t listed =
      CsvRows(files.Read(folder / table, kMaxReportMebibytes).value_or("")) / first->agents_size();
  const int64_t found = std::ranges::count_if(runs, is_part);
  if (found >= listed) return absl::OkStatus();
  return Invalid("it has only ", found, " of the ", listed,
                 first->has_scenario() ? " scenarios" : " points", " that ", table,
                 " lists; resume the evaluation");
}

// Refuses parts that have other agents.
absl::StatusOr<std::string> LackingPresets(FileSource& files, const fs::path& folder,
                                           std::span<const fs::path> runs) {
  std::vector<std::string_view> all;
  for (const Suite& suite : kSuites) {
    std::optional<v1::Plan> first;
    std::vector<std::string_view> lacking;
    for (const std::string_view preset : suite.presets) {
      const absl::StatusOr<v1::Plan> plan = std::ranges::binary_search(runs, folder / preset)
                                                ? ReadPlan(files, folder / preset)
                                                : absl::NotFoundError("");
      if (!plan.ok() || plan->suite().empty()) {
        lacking.push_back(preset);
        continue;
      }
      v1::Plan agents;
      *agents.mutable_agents() = plan->agents();
      if (!first) first = agents;
      XW_RETURN_IF_ERROR(CheckSame(agents, preset, *first, "the suite's first part"));
    }
    if (first) all.insert(all.end(), lacking.begin(), lacking.end());
  }
  return absl::StrJoin(all, ", ");
}

absl::Status CheckIsReportOf(const v1::Plan& plan, const v1::Report& report) {
  v1::Plan reported = plan;
  *reported.mutable_config() = report.config();
  reported.set_seed(report.seed());
  reported.set_episodes(report.agents(0).episodes());
  reported.clear_scenario();
  if (report.has_scenario()) *reported.mutable_scenario() = report.scenario();
  report.has_temperature() ? reported.set_temperature(report.temperature())
                           : reported.clear_temperature();
  reported.clear_agents();
  for (int i = 0; i < report.agents_size(); ++i) {
    v1::Plan::Agent& agent = *reported.add_agents() =
        plan.agents(std::min(i, plan.agents_size() - 1));
    agent.set_name(report.agents(i).name());
    agent.set_fingerprint(report.agents(i).fingerprint());
  }
  return CheckSame(reported, kReportFile, plan, kPlanFile);
}

// `plan` is null if the folder has none.
absl::StatusOr<v1::Report> ReadReportOf(FileSource& files, const fs::path& folder,
                                        const v1::Plan* plan, Means means) {
  absl::StatusOr<v1::Report> report =
      Read(files, folder / kReportFile, kMaxReportMebibytes, ParseReport);
  if (plan != nullptr && absl::IsNotFound(report.status())) {
    return Invalid("the run in ", folder.string(), " is not finished; resume it first");
  }
  if (report.ok() && means == Means::kChecked) {
    XW_RETURN_IF_ERROR(Within((folder / kReportFile).string(), CheckMeans(*report)));
  }
  if (plan == nullptr || !report.ok()) return report;
  for (int i = 0; i < std::min(plan->agents_size(), report->agents_size()); ++i) {
    // The reports of releases before 0.3 lack it.
    v1::AgentSummary& agent = *report->mutable_agents(i);
    if (agent.fingerprint().empty()) agent.set_fingerprint(plan->agents(i).fingerprint());
  }
  XW_RETURN_IF_ERROR(Within("the report in " + folder.string() + " is not that of its plan",
                            CheckIsReportOf(*plan, *report)));
  return report;
}

// Other tools write files of these names too. Theirs are whole JSON, without our keys.
bool IsForeign(FileSource& files, const std::string& path) {
  const absl::StatusOr<std::string> json = files.Read(path, kMaxReportMebibytes);
  v1::Plan ours;
  if (!json.ok() || (ParseJson(*json, ours).ok() && ours.has_config() && ours.agents_size() > 0)) {
    return false;
  }
  google::protobuf::Value any;
  const bool whole = ParseJson(*json, any).ok();
  const auto& keys = any.struct_value().fields();
  return whole && !keys.contains("xworld_version") && !keys.contains("config_name");
}

bool IsRun(FileSource& files, const fs::path& folder, const Entries& entries) {
  const int signs = int{Has(entries, kPlanFile) || Has(entries, kReportFile)} +
                    int{Has(entries, CsvFile(false)) || Has(entries, CsvFile(true))} +
                    int{Has(entries, "replays") && Has(entries, kPageFile)};
  return signs > 1 || (Has(entries, kPlanFile) && !IsForeign(files, folder / kPlanFile)) ||
         (Has(entries, kReportFile) && !IsForeign(files, folder / kReportFile));
}

absl::Status Search(FileSource& files, const fs::path& folder, int depth, Findings& found) {
  XW_RETURN_IF_ERROR(CheckRange("the depth of folders", depth, 0, kMaxDepth));
  XW_ASSIGN_OR_RETURN(const Entries entries, EntriesOf(files, folder));
  const bool is_run = IsRun(files, folder, entries);
  if (is_run) found.runs.push_back(folder);
  if (Has(entries, kTrainingPlansFile)) found.trainings.push_back(folder);
  if (Has(entries, kTrainingPlansFile) && !Has(entries, kPageFile) &&
      ReadTrainingPlans(files, folder).ok()) {
    found.unfinished_trainings.push_back(folder);
  }
  for (const auto& [name, is_folder] : entries) {
    if (is_folder && !(is_run && name == "replays")) {
      XW_RETURN_IF_ERROR(Search(files, folder / name, depth + 1, found));
    } else if (!is_run && absl::EndsWithIgnoreCase(name, kReplayExtension)) {
      found.other_replays.push_back(folder / name);
    }
  }
  return absl::OkStatus();
}

}  // namespace

std::string ReplayFile(std::string_view replay_folder, int episode) {
  return absl::StrFormat("%s/%06d%s", replay_folder, episode, kReplayExtension);
}

absl::StatusOr<v1::Plan> ParsePlan(std::string_view json) {
  v1::Plan plan;
  XW_RETURN_IF_ERROR(ParseStoredJson(json, plan));
  XW_RETURN_IF_ERROR(ResolveConfig(plan));
  if (plan.replays().empty()) plan.set_replays("all");
  if (IsTournament(plan)) {
    XW_ASSIGN_OR_RETURN(const v1::Plan valid, MakeTournament(plan));
    XW_RETURN_IF_ERROR(CheckSame(plan, kPlanFile, valid, "a valid plan"));
    return plan;
  }
  if (plan.has_scenario()) XW_RETURN_IF_ERROR(CheckStart(plan.scenario().state(), plan.config()));
  // A suite fixes the world and the seeds.
  v1::Plan wanted = plan;
  if (!plan.suite().empty()) Merge(WorldOf(DefaultConfig()), *wanted.mutable_config());
  XW_ASSIGN_OR_RETURN(const std::vector<v1::Plan> valid, MakePlans(wanted, plan.suite()));
  const auto part = std::ranges::find(valid, plan.config_name(), &v1::Plan::config_name);
  XW_RETURN_IF_ERROR(CheckSame(plan, kPlanFile, part != valid.end() ? *part : valid.front(),
                               plan.suite().empty() ? "a valid plan" : plan.suite()));
  return plan;
}

absl::StatusOr<v1::Plan> ReadPlan(FileSource& files, const fs::path& folder) {
  return Read(files, folder / kPlanFile, kMaxPlanMebibytes, ParsePlan);
}

absl::Status CheckIsEvaluation(const v1::Plan& plan, const fs::path& folder) {
  if (!IsTournament(plan)) return absl::OkStatus();
  return Invalid(folder.string(), " holds a tournament, not an evaluation");
}

absl::StatusOr<v1::Report> ReadReport(FileSource& files, const fs::path& folder, Means means) {
  files.Expect(std::array<std::string, 2>{folder / kPlanFile, folder / kReportFile});
  const absl::StatusOr<v1::Plan> plan = ReadPlan(files, folder);
  if (!absl::IsNotFound(plan.status())) XW_RETURN_IF_ERROR(plan.status());
  if (plan.ok()) XW_RETURN_IF_ERROR(CheckIsEvaluation(*plan, folder));
  absl::StatusOr<v1::Report> report =
      ReadReportOf(files, folder, plan.ok() ? &*plan : nullptr, means);
  if (!absl::IsNotFound(report.status())) return report;
  const Findings found = FindRuns(files, folder).value_or(Findings());
  if (!found.runs.empty()) {
    return Invalid(folder.string(), " is no run, but holds some; name one of those");
  }
  if (!found.trainings.empty()) {
    return Invalid(folder.string(), " holds a training, but no evaluation; evaluate its ",
                   kPolicyFile, " into a folder, or train with a suite");
  }
  return report;
}

absl::StatusOr<v1::Standings> ReadStandings(FileSource& files, const fs::path& folder) {
  return Read(files, folder / kReportFile, kMaxReportMebibytes, ParseStandings);
}

absl::StatusOr<std::vector<Records>> ReadReportedRecords(FileSource& files, const fs::path& folder,
                                                         const v1::Plan& plan, Means means) {
  std::vector<Records> lists;
  if (!IsTournament(plan)) {
    XW_ASSIGN_OR_RETURN(v1::Report report, ReadReportOf(files, folder, &plan, means));
    for (auto& agent : *report.mutable_agents()) {
      lists.push_back(std::move(*agent.mutable_records()));
    }
    return lists;
  }
  XW_ASSIGN_OR_RETURN(v1::Standings standings, ReadStandings(files, folder));
  if (standings.races() != plan.episodes()) return Invalid("the report is not that of its plan");
  if (KeptReplays(plan) == plan.episodes()) return lists;
  XW_RETURN_IF_ERROR(Within(kReportFile, CheckRecords(standings.records(), plan)));
  lists.push_back(std::move(*standings.mutable_records()));
  return lists;
}

bool HasWholePageAndCsv(FileSource& files, const fs::path& folder, const v1::Plan& plan) {
  const std::array<std::string, 2> paths = {folder / kPageFile,
                                            folder / CsvFile(IsTournament(plan))};
  files.Expect(paths);
  const bool page =
      absl::StrContains(files.Read(paths[0], kMaxReportMebibytes).value_or(""), "</html>");
  const int64_t rows = CsvRows(files.Read(paths[1], kMaxReportMebibytes).value_or(""));
  return page && rows == CsvRowCount(plan);
}

absl::StatusOr<Findings> FindRuns(FileSource& files, const fs::path& path) {
  Findings found;
  XW_RETURN_IF_ERROR(Search(files, path, 0, found));
  return found;
}

absl::StatusOr<Findings> FindWholeRuns(FileSource& files, const fs::path& path) {
  XW_ASSIGN_OR_RETURN(Findings found, FindRuns(files, path));
  if (!found.unfinished_trainings.empty()) {
    return Invalid("the training in ", found.unfinished_trainings[0].string(),
                   " is not finished; resume it first");
  }
  const std::vector<Incomplete> incomplete = FindIncomplete(files, path, found.runs);
  if (incomplete.empty()) return found;
  const auto& [folder, lacking] = incomplete.front();
  XW_RETURN_IF_ERROR(Within(folder.string(), lacking.status()));
  return Invalid("the suite in ", folder.string(), " is not finished: it lacks ", *lacking);
}

std::vector<Incomplete> FindIncomplete(FileSource& files, const fs::path& path,
                                       std::span<const fs::path> runs) {
  std::set<fs::path> parents;
  for (const fs::path& run : runs) {
    if (run != path) parents.insert(run.parent_path());
  }
  std::vector<Incomplete> found;
  for (const fs::path& folder : parents) {
    const absl::Status listed = CheckHasAllListed(files, folder, runs);
    const absl::StatusOr<std::string> lacking =
        listed.ok() ? LackingPresets(files, folder, runs) : listed;
    if (!lacking.ok() || !lacking->empty()) found.push_back({folder, lacking});
  }
  return found;
}

}  // namespace xworld
