#include "eval/report/audit.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <system_error>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/differences.h"
#include "base/file.h"
#include "base/status.h"
#include "base/table.h"
#include "base/utf8.h"
#include "eval/report/reports.h"
#include "eval/run/plan.h"
#include "eval/run/run_folder.h"
#include "eval/run/stored_episodes.h"
#include "eval/run/suite.h"
#include "eval/stats/standings.h"
#include "eval/stats/summary.h"
#include "replay/format.h"

namespace xworld {
namespace {

namespace fs = std::filesystem;

bool Exists(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

// Gives the outcomes of the plan's episodes by their replays, and an empty record for each that has
// none.
absl::StatusOr<std::vector<Records>> ReplayedOutcomes(const fs::path& folder, const v1::Plan& plan,
                                                      const v1::Verdicts& verdicts) {
  const std::string start = AsUtf8((folder / "").string());
  std::map<std::string, const v1::Verdict*> found;  // By the name within the folder.
  for (const v1::Verdict& verdict : verdicts.replays()) {
    if (verdict.path().starts_with(start + "replays/")) {
      found[verdict.path().substr(start.size())] = &verdict;
    }
  }
  std::vector<Records> played(ListCount(plan));
  for (int list = 0; list < ListCount(plan); ++list) {
    for (int episode = 0; episode < plan.episodes(); ++episode) {
      v1::EpisodeRecord& record = *played[list].Add();
      const auto replay = found.extract(ReplayFile(plan.agents(list).replay_folder(), episode));
      if (!replay) continue;
      const v1::Verdict& verdict = *replay.mapped();
      record = verdict.outcome();
      if (!verdict.verified()) return Invalid(replay.key(), ": ", verdict.problem());
      XW_RETURN_IF_ERROR(Within(replay.key(), CheckReplay(verdict, plan, episode)));
    }
  }
  if (!found.empty()) return Invalid(found.begin()->first, " is not one of the plan's episodes");
  return played;
}

// Checks that a list has the replays that it is to keep, and that they agree with its `records`.
absl::Status CheckReplays(const Records& played, const Records& records, const v1::Plan& plan,
                          int list) {
  const auto name = [&](int episode) {
    return ReplayFile(plan.agents(list).replay_folder(), episode);
  };
  for (const int episode : WorstEpisodes(records, KeptReplays(plan))) {
    if (!IsFinished(played[episode])) return Invalid(name(episode), " is missing");
  }
  for (int episode = 0; episode < plan.episodes(); ++episode) {
    if (IsFinished(played[episode])) {
      v1::EpisodeRecord record = records[episode];
      v1::EpisodeRecord outcome = played[episode];
      KeepCommonParts(record, outcome);
      XW_RETURN_IF_ERROR(CheckSame(record, kReportFile, outcome, name(episode)));
    } else if (!IsFinished(records[episode])) {
      return Invalid(name(episode), " is missing");
    }
  }
  return absl::OkStatus();
}

// A config's file may have moved before the run was resumed.
void ForgiveMovedConfig(const auto& stored, auto& made) {
  if (!Preset(stored.config_name()).ok() && !Preset(made.config_name()).ok()) {
    made.set_config_name(stored.config_name());
  }
}

absl::Status CheckStatistics(const fs::path& folder, v1::Report made) {
  XW_ASSIGN_OR_RETURN(const v1::Report stored, ReadReport(Disk(), folder, Means::kUnchecked));
  if (stored.interval_method() < kIntervalMethod) {
    UseEarlierIntervals(stored.interval_method(), made);
  }
  // Nothing else tells these.
  made.set_xworld_version(stored.xworld_version());
  made.set_simd_target(stored.simd_target());
  ForgiveMovedConfig(stored, made);
  for (int i = 0; i < std::min(made.agents_size(), stored.agents_size()); ++i) {
    made.mutable_agents(i)->set_steps_per_second(stored.agents(i).steps_per_second());
    // A stored report may list none.
    if (stored.agents(i).typical_episodes().empty()) {
      made.mutable_agents(i)->clear_typical_episodes();
    }
  }
  return CheckSame(stored, kReportFile, made, "what the plan and the replays give");
}

// Gives a CSV's rows without what a tool may change in saving it again.
std::vector<std::string> NormalisedRows(std::string_view csv) {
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
  XW_ASSIGN_OR_RETURN(const std::string csv, ReadFile(path, kMaxReportMebibytes));
  const std::vector<std::string> stored = NormalisedRows(csv);
  const std::vector<std::string> made = NormalisedRows(expected);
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

absl::Status CheckStandings(const fs::path& folder, v1::Standings made) {
  XW_ASSIGN_OR_RETURN(v1::Standings stored, ReadStandings(Disk(), folder));
  stored.clear_records();
  if (stored.interval_method() == 0) {  // Only its other figures are checked.
    for (v1::Standings* each : {&stored, &made}) {
      each->clear_interval_method();
      for (auto& agent : *each->mutable_agents()) agent.clear_rating_interval();
      for (auto& pair : *each->mutable_head_to_head()) pair.clear_share_interval();
    }
  }
  ForgiveMovedConfig(stored, made);
  return CheckSame(stored, kReportFile, made, "what the plan and the replays give");
}

// Says what it has checked, or fails with the first mismatch.
absl::StatusOr<std::string> AuditRun(const fs::path& folder, const v1::Verdicts& verdicts) {
  XW_ASSIGN_OR_RETURN(const v1::Plan plan, ReadPlan(Disk(), folder));
  const std::string name = folder.filename();
  if (const Suite* suite = FindSuite(plan.suite()); suite != nullptr &&
                                                    name != plan.config_name() &&
                                                    std::ranges::count(suite->presets, name) > 0) {
    return Invalid("it is the suite's ", plan.config_name(), ", not its ", name);
  }
  XW_ASSIGN_OR_RETURN(const std::vector<Records> played, ReplayedOutcomes(folder, plan, verdicts));
  const bool reported = Exists(folder / kReportFile);
  const std::string_view csv = CsvFile(IsTournament(plan));
  if (!reported && !(Exists(folder / csv) && KeptReplays(plan) == plan.episodes())) {
    XW_ASSIGN_OR_RETURN(const StoredEpisodes stored, StoredEpisodes::Read(Disk(), folder, plan));
    double count = 0;
    for (const auto& list : stored.lists) count += std::ranges::count_if(list.records, IsFinished);
    return absl::StrCat("the run is not finished: it has ", Grouped(count), " of ",
                        Grouped(ListCount(plan) * plan.episodes()), " episodes, and no report");
  }
  std::vector<Records> records;
  if (reported) {
    XW_ASSIGN_OR_RETURN(records, ReadReportedRecords(Disk(), folder, plan, Means::kUnchecked));
  }
  if (records.empty()) records = played;
  // Records come first, since one of them says more than the statistics that it upsets.
  for (int list = 0; list < ListCount(plan); ++list) {
    XW_RETURN_IF_ERROR(CheckReplays(played[list], records[list], plan, list));
  }
  std::string rows;
  if (IsTournament(plan)) {
    if (reported) XW_RETURN_IF_ERROR(CheckStandings(folder, MakeStandings(plan, records[0])));
    rows = RacesCsv(plan, records[0]);
  } else {
    XW_ASSIGN_OR_RETURN(v1::Report report, MakeReport(plan, std::move(records)));
    rows = EpisodesCsv(report);
    if (reported) XW_RETURN_IF_ERROR(CheckStatistics(folder, std::move(report)));
  }
  XW_RETURN_IF_ERROR(Within(csv, CheckCsv(folder / csv, rows)));
  if (!reported) return "the run is not finished: it has every episode, but no report";
  if (KeptReplays(plan) == 0) return "the plan, the report and the CSV agree; it keeps no replays";
  return "the plan, the report, its statistics and the CSV agree with the replays";
}

}  // namespace

void AuditRuns(const std::vector<std::string>& paths, v1::Verdicts& verdicts) {
  const auto add = [&verdicts](const fs::path& folder, const absl::StatusOr<std::string>& finding) {
    v1::Verdicts::Run& run = *verdicts.add_runs();
    run.set_path(AsUtf8(folder.string()));
    run.set_verified(finding.ok());
    run.set_finding(finding.ok() ? *finding : AsUtf8(finding.status().message()));
  };
  for (const std::string& path : paths) {
    const absl::StatusOr<Findings> found = FindRuns(Disk(), path);
    if (!found.ok()) return add(path, found.status());
    for (const fs::path& folder : found->runs) add(folder, AuditRun(folder, verdicts));
    for (const auto& [folder, lacking] : FindIncomplete(Disk(), path, found->runs)) {
      add(folder, lacking.ok() ? "the suite is not finished: it lacks " + *lacking : lacking);
    }
  }
}

}  // namespace xworld
