#include "eval/run_folder.h"

#include <unistd.h>

#include <cerrno>
#include <cmath>
#include <string_view>
#include <system_error>

#include "absl/log/check.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "configs/file.h"
#include "configs/status.h"
#include "google/protobuf/util/json_util.h"

namespace xworld {
namespace {

constexpr char kReportFile[] = "report.json";
constexpr size_t kMaxReportMebibytes = 2000;

// A spreadsheet takes a cell that starts with one of these for a formula, unless a quote comes
// first.
std::string TextCell(std::string_view text) {
  const bool formula = absl::StripLeadingAsciiWhitespace(text).find_first_of("=+-@") == 0;
  return absl::StrCat("\"", formula ? "'" : "", absl::StrReplaceAll(text, {{"\"", "\"\""}}), "\"");
}

std::string EpisodesCsv(const v1::Report& report) {
  std::string csv =
      "agent,episode,seed,score,ending,last_frame,contacts,last_contact,last_contact_frame\n";
  for (const v1::AgentSummary& agent : report.agents()) {
    const std::string name = TextCell(agent.name());
    for (int i = 0; i < agent.records_size(); ++i) {
      const v1::EpisodeRecord& record = agent.records(i);
      const v1::Contact& last = record.last_contact();
      absl::StrAppendFormat(
          &csv, "%s,%d,%d,%.17g,%s,%d,%d,%s\n", name, i, record.seed(), record.score(),
          absl::AsciiStrToLower(v1::Ending_Name(record.ending())), record.frames(),
          record.contacts(),
          record.has_last_contact()
              ? absl::StrCat(last.with_meteor() ? "meteor," : "rival,", last.frame())
              : ",");
    }
  }
  return csv;
}

absl::StatusOr<v1::Report> ParseReport(std::string_view json) {
  google::protobuf::util::JsonParseOptions options;
  options.ignore_unknown_fields = true;  // The version says whether they matter.
  v1::Report report;
  const absl::Status parsed = google::protobuf::util::JsonStringToMessage(
      absl::StripPrefix(json, "\xEF\xBB\xBF"), &report, options);
  if (report.format_version() > 0) {
    return Invalid("its format ", report.format_version(),
                   " is newer than this release's; upgrade XWorld");
  }
  XW_RETURN_IF_ERROR(Within("it is damaged", parsed));
  if (report.agents().empty()) return Invalid("it is not a run's report");
  for (const v1::AgentSummary& agent : report.agents()) {
    if (agent.records().empty() || agent.records_size() != agent.episodes()) {
      return Invalid("it lacks episodes of ", agent.name());
    }
    for (const v1::EpisodeRecord& record : agent.records()) {
      if (!std::isfinite(record.score())) return Invalid("it has a score that is not finite");
    }
  }
  return report;
}

}  // namespace

std::string ToJson(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.add_whitespace = true;
  options.always_print_fields_with_no_presence = true;
  options.preserve_proto_field_names = true;
  std::string json;
  CHECK_OK(google::protobuf::util::MessageToJsonString(message, &json, options));
  return json;
}

absl::Status PrepareRunFolder(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) return absl::ErrnoToStatus(error.value(), "cannot make " + folder.string());
  if (access(folder.c_str(), W_OK) != 0) {
    return absl::ErrnoToStatus(errno, "cannot write to " + folder.string());
  }
  if (std::filesystem::is_empty(folder, error)) return absl::OkStatus();
  return absl::AlreadyExistsError(folder.string() +
                                  " is not empty; choose another --out, or remove it");
}

absl::Status WriteRun(const std::filesystem::path& folder, const v1::Report& report) {
  // The report goes last, so a folder that has one is complete.
  XW_RETURN_IF_ERROR(WriteNewFile(folder / "episodes.csv", EpisodesCsv(report)));
  return WriteNewFile(folder / kReportFile, ToJson(report));
}

absl::StatusOr<v1::Report> ReadRun(const std::filesystem::path& folder) {
  const std::string path = folder / kReportFile;
  const absl::StatusOr<std::string> json = ReadFile(path, kMaxReportMebibytes);
  absl::StatusOr<v1::Report> report = json.ok() ? ParseReport(*json) : json.status();
  XW_RETURN_IF_ERROR(Within(path, report.status()));
  return report;
}

}  // namespace xworld
