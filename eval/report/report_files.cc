#include "eval/report/report_files.h"

#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "base/file.h"
#include "base/json.h"
#include "base/status.h"
#include "eval/report/markup.h"
#include "eval/report/tables.h"
#include "eval/run/checks.h"

namespace xworld {
namespace {

// The physics of an episode, as further cells.
std::string PhysicsCells(const v1::EpisodeRecord& record) {
  const Physics usual;
  const v1::EpisodeRecord::Physics& drawn = record.physics();
  const auto cells = [](auto... values) {
    return (absl::StrFormat(",%.9g", static_cast<double>(values)) + ...);
  };
  return record.has_physics() ? cells(drawn.gravity(), drawn.power(), drawn.grip(),
                                      drawn.road_width(), drawn.wind(), drawn.action_delay())
                              : cells(usual.gravity, usual.power, usual.grip, usual.road_width,
                                      usual.wind, usual.action_delay);
}

}  // namespace

std::string EpisodesCsv(const v1::Report& report) {
  std::string csv =
      "agent,episode,episode_seed,score,ending,last_frame,contacts,last_contact,"
      "last_contact_frame";
  const bool physics = report.config().has_physics();
  csv += physics ? ",gravity,power,grip,road_width,wind,action_delay\n" : "\n";
  for (const v1::AgentSummary& agent : report.agents()) {
    const std::string name = TextCell(agent.name());
    for (int i = 0; i < agent.records_size(); ++i) {
      const v1::EpisodeRecord& record = agent.records(i);
      const v1::Contact& last = record.last_contact();
      absl::StrAppendFormat(
          &csv, "%s,%d,%d,%.17g,%s,%d,%d,%s%s\n", name, i, record.episode_seed(), record.score(),
          EndingName(record.ending()), record.last_frame(), record.contacts(),
          record.has_last_contact()
              ? absl::StrCat(absl::AsciiStrToLower(v1::Contact::Kind_Name(last.kind())), ",",
                             last.frame())
              : ",",
          physics ? PhysicsCells(record) : "");
    }
  }
  return csv;
}

absl::StatusOr<v1::Files> ReportFiles(const v1::Report& report, const ReplaysOfRun& replays,
                                      ThreadPool& pool) {
  XW_RETURN_IF_ERROR(CheckReport(report));
  XW_ASSIGN_OR_RETURN(std::string page, ReportPage(report, replays, pool));
  v1::Files files;
  AddFile(files, kCsvFile, EpisodesCsv(report));
  AddFile(files, "report.html", std::move(page));
  AddFile(files, kReportFile, ToJson(report));
  return files;
}

absl::Status FinishRun(const RunFolder& folder, const v1::Report& report, ThreadPool& pool) {
  ReplaysOfRun shown;
  for (int agent = 0; agent < report.agents_size(); ++agent) {
    const v1::AgentSummary& summary = report.agents(agent);
    for (const auto* episodes : {&summary.typical_episodes(), &summary.worst_episodes()}) {
      for (const int episode : *episodes) {
        absl::StatusOr<Replay> replay = Replay::Read(folder.ReplayPath(agent, episode));
        if (replay.ok()) shown.emplace(std::pair{agent, episode}, *std::move(replay));
      }
    }
  }
  XW_ASSIGN_OR_RETURN(const v1::Files files, ReportFiles(report, shown, pool));
  return WriteFiles(folder.path(), files);
}

absl::Status WriteFiles(const std::filesystem::path& folder, const v1::Files& files) {
  for (const v1::Files::File& file : files.files()) {
    XW_RETURN_IF_ERROR(WriteFile(folder / file.name(), file.data(), {.replace = true}));
  }
  return absl::OkStatus();
}

}  // namespace xworld
