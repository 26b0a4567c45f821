#include "eval/report/audit.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <system_error>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/differences.h"
#include "base/file.h"
#include "base/json.h"
#include "base/status.h"
#include "base/table.h"
#include "base/utf8.h"
#include "env/batch/state.h"
#include "eval/report/overview.h"
#include "eval/report/report_files.h"
#include "eval/run/plan.h"
#include "eval/run/run_folder.h"
#include "eval/run/suite.h"
#include "eval/stats/summary.h"

namespace xworld {
namespace {

namespace fs = std::filesystem;
using Performances = google::protobuf::RepeatedPtrField<v1::Performance>;

constexpr size_t kMaxCsvMebibytes = 2000;
constexpr size_t kMaxStandingsMebibytes = 64;

bool Exists(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

absl::Status CheckSame(const google::protobuf::Message& first, std::string_view first_name,
                       const google::protobuf::Message& second, std::string_view second_name) {
  const std::string lines = Differences(first, first_name, second, second_name);
  return lines.empty() ? absl::OkStatus() : Invalid(lines.substr(0, lines.find('\n')));
}

// It must be one that planning makes, which for a suite fixes the world and the seeds.
absl::Status CheckPlan(const v1::Plan& plan) {
  if (IsTournament(plan)) {
    const absl::StatusOr<v1::Plan> valid = MakeTournament(plan);
    XW_RETURN_IF_ERROR(Within(kPlanFile, valid.status()));
    return CheckSame(plan, kPlanFile, *valid, "a valid plan");
  }
  v1::Plan wanted = plan;
  if (!plan.suite().empty()) Merge(WorldOf(DefaultConfig()), *wanted.mutable_config());
  const absl::StatusOr<std::vector<v1::Plan>> made = MakePlans(wanted, plan.suite());
  XW_RETURN_IF_ERROR(Within(kPlanFile, made.status()));
  const auto part = std::ranges::find(*made, plan.config_name(), &v1::Plan::config_name);
  return CheckSame(plan, kPlanFile, part != made->end() ? *part : made->front(),
                   plan.suite().empty() ? "a valid plan" : plan.suite());
}

absl::Status CheckEpisode(const v1::Verdict& verdict, const v1::Plan& plan, int episode) {
  if (!verdict.verified()) return Invalid(verdict.problem());
  if (verdict.staged()) return Invalid("it starts from a staged state");
  const uint64_t seed = SeedOf(plan, episode);
  if (verdict.outcome().episode_seed() != seed) {
    return Invalid("it is of seed ", verdict.outcome().episode_seed(), ", but the plan's episode ",
                   episode, " has ", seed);
  }
  if (!IsFinished(verdict.outcome())) return Invalid("its episode has no ending");
  const Config drawn = ConfigOf({RecipeOf(plan.config()).For(seed)}, plan.config());
  return CheckSame(verdict.config(), "its config", drawn, kPlanFile);
}

// The outcomes of the plan's episodes, by their replays. Only an unfinished run may lack some.
absl::StatusOr<Performances> Gather(const fs::path& folder, const v1::Plan& plan,
                                    const v1::Verdicts& verdicts, bool finished) {
  const std::string start = AsUtf8((folder / "").string());
  std::map<std::string, const v1::Verdict*> found;  // By the name within the folder.
  for (const v1::Verdict& verdict : verdicts.replays()) {
    if (verdict.path().starts_with(start + "replays/")) {
      found[verdict.path().substr(start.size())] = &verdict;
    }
  }
  Performances played;
  for (const v1::Plan::Agent& agent : plan.agents()) {
    if (IsTournament(plan) && !played.empty()) break;
    v1::Performance& performance = *played.Add();
    for (int episode = 0; episode < plan.episodes(); ++episode) {
      const std::string name = ReplayFile(agent.replay_folder(), episode);
      const auto replay = found.extract(name);
      if (!replay && finished) return Invalid(name, " is missing");
      if (!replay) continue;
      XW_RETURN_IF_ERROR(Within(name, CheckEpisode(*replay.mapped(), plan, episode)));
      *performance.add_records() = replay.mapped()->outcome();
    }
  }
  if (!found.empty()) return Invalid(found.begin()->first, " is not one of the plan's episodes");
  return played;
}

// A config's file may have moved before the run was resumed.
void ForgiveMovedConfig(const auto& stored, auto& made) {
  if (!Preset(stored.config_name()).ok() && !Preset(made.config_name()).ok()) {
    made.set_config_name(stored.config_name());
  }
}

absl::Status CheckStatistics(const v1::Report& stored, const v1::Plan& plan,
                             const Performances& played) {
  // Records first, since one of them says more than the statistics that it upsets.
  for (int i = 0; i < std::min(played.size(), stored.agents_size()); ++i) {
    const auto& records = stored.agents(i).records();
    for (int episode = 0; episode < std::min(plan.episodes(), records.size()); ++episode) {
      XW_RETURN_IF_ERROR(CheckSame(records[episode], kReportFile, played[i].records(episode),
                                   ReplayFile(plan.agents(i).replay_folder(), episode)));
    }
  }
  XW_ASSIGN_OR_RETURN(v1::Report made, MakeReport(plan, played));
  if (stored.interval_method() == 0) UsePercentileIntervals(made);
  // Nothing else tells these.
  made.set_xworld_version(stored.xworld_version());
  made.set_simd_target(stored.simd_target());
  ForgiveMovedConfig(stored, made);
  for (int i = 0; i < std::min(made.agents_size(), stored.agents_size()); ++i) {
    made.mutable_agents(i)->set_steps_per_second(stored.agents(i).steps_per_second());
    // The first release lists none.
    if (stored.agents(i).typical_episodes().empty()) {
      made.mutable_agents(i)->clear_typical_episodes();
    }
  }
  return CheckSame(stored, kReportFile, made, "what the plan and the replays give");
}

// Without what a tool may change in saving it again.
std::vector<std::string> Rows(std::string_view csv) {
  return absl::StrSplit(absl::StrReplaceAll(WithoutBom(csv), {{"\"", ""}}), absl::ByAnyChar("\r\n"),
                        absl::SkipWhitespace());
}

bool SameCell(std::string_view one, std::string_view other) {
  double a = 0;
  double b = 0;
  const bool fraction = absl::StrContains(one, '.') || absl::StrContains(other, '.');
  return absl::EqualsIgnoreCase(one, other) ||
         (fraction && absl::SimpleAtod(one, &a) && absl::SimpleAtod(other, &b) && a == b);
}

absl::Status CheckCsv(const fs::path& path, std::string_view expected) {
  XW_ASSIGN_OR_RETURN(const std::string csv, ReadFile(path, kMaxCsvMebibytes));
  const std::vector<std::string> stored = Rows(csv);
  const std::vector<std::string> made = Rows(expected);
  for (size_t row = 0; row < std::min(stored.size(), made.size()); ++row) {
    using Cells = std::vector<std::string_view>;
    if (std::ranges::equal(Cells(absl::StrSplit(stored[row], ',')),
                           Cells(absl::StrSplit(made[row], ',')), SameCell)) {
      continue;
    }
    return Invalid("row ", row + 1, " is ", stored[row].substr(0, 300), ", but the replays give ",
                   made[row]);
  }
  if (stored.size() == made.size()) return absl::OkStatus();
  return Invalid("it has ", stored.size(), " rows, but the replays give ", made.size());
}

absl::Status CheckStandings(const fs::path& folder, const v1::Plan& plan, const Records& races) {
  XW_ASSIGN_OR_RETURN(v1::Standings made, MakeStandings(plan, races));
  const absl::StatusOr<std::string> json = ReadFile(folder / kReportFile, kMaxStandingsMebibytes);
  v1::Standings stored;
  XW_RETURN_IF_ERROR(Within(kReportFile, json.ok() ? ParseJson(*json, stored) : json.status()));
  ForgiveMovedConfig(stored, made);
  return CheckSame(stored, kReportFile, made, "what the plan and the replays give");
}

// Says what it has checked, or fails with the first mismatch.
absl::StatusOr<std::string> AuditRun(const fs::path& folder, const v1::Verdicts& verdicts) {
  XW_ASSIGN_OR_RETURN(const v1::Plan plan, ReadPlan(folder));
  XW_RETURN_IF_ERROR(CheckPlan(plan));
  const std::string name = folder.filename();
  if (const Suite* suite = FindSuite(plan.suite()); suite != nullptr &&
                                                    name != plan.config_name() &&
                                                    std::ranges::count(suite->presets, name) > 0) {
    return Invalid("it is the suite's ", plan.config_name(), ", not its ", name);
  }
  const bool reported = Exists(folder / kReportFile);
  const std::string_view csv = IsTournament(plan) ? kRacesCsvFile : kCsvFile;
  const bool finished = reported || Exists(folder / csv);
  XW_ASSIGN_OR_RETURN(const Performances played, Gather(folder, plan, verdicts, finished));
  if (!finished) {
    int count = 0;
    for (const v1::Performance& performance : played) count += performance.records_size();
    return absl::StrCat("the run is not finished: it has ", Grouped(count), " of ",
                        Grouped(played.size() * plan.episodes()), " episodes, and no report");
  }
  std::string rows;
  if (IsTournament(plan)) {
    if (reported) XW_RETURN_IF_ERROR(CheckStandings(folder, plan, played[0].records()));
    rows = RacesCsv(plan, played[0].records());
  } else {
    XW_ASSIGN_OR_RETURN(const v1::Report report,
                        reported ? ReadReport(folder) : MakeReport(plan, played));
    if (reported) XW_RETURN_IF_ERROR(CheckStatistics(report, plan, played));
    rows = EpisodesCsv(report);
  }
  XW_RETURN_IF_ERROR(Within(csv, CheckCsv(folder / csv, rows)));
  if (!reported) return "the run is not finished: it has every episode, but no report";
  return "the plan, the report, its statistics and the CSV agree with the replays";
}

// Of a folder that holds parts of a suite. Empty if it holds none, or all with the same agents.
absl::StatusOr<std::string> AuditSuite(const fs::path& folder, const Suite& suite) {
  std::optional<v1::Plan> first;
  std::string lacking;
  for (const std::string_view preset : suite.presets) {
    const absl::StatusOr<v1::Plan> plan = ReadPlan(folder / preset);
    if (!plan.ok() || plan->suite().empty()) {
      absl::StrAppend(&lacking, lacking.empty() ? "" : ", ", preset);
      continue;
    }
    v1::Plan agents;
    *agents.mutable_agents() = plan->agents();
    if (!first) first = agents;
    XW_RETURN_IF_ERROR(CheckSame(agents, preset, *first, "the suite's first part"));
  }
  return first && !lacking.empty() ? "the suite is not finished: it lacks " + lacking : "";
}

}  // namespace

void AuditRuns(const std::vector<std::string>& paths, v1::Verdicts& verdicts) {
  const auto add = [&verdicts](const fs::path& folder, const absl::StatusOr<std::string>& finding) {
    if (finding.ok() && finding->empty()) return;
    v1::Verdicts::Run& run = *verdicts.add_runs();
    run.set_path(AsUtf8(folder.string()));
    run.set_verified(finding.ok());
    run.set_finding(finding.ok() ? *finding : AsUtf8(finding.status().message()));
  };
  for (const std::string& path : paths) {
    std::set<fs::path> parents;
    for (const fs::path& folder : FindRuns(path)) {
      add(folder, AuditRun(folder, verdicts));
      if (folder != path) parents.insert(folder.parent_path());
    }
    for (const fs::path& folder : parents) {
      for (const Suite& suite : kSuites) add(folder, AuditSuite(folder, suite));
    }
  }
}

}  // namespace xworld
