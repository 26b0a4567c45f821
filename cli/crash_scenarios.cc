#include "cli/crash_scenarios.h"

#include <filesystem>
#include <iostream>
#include <map>
#include <optional>
#include <vector>

#include "absl/strings/str_format.h"
#include "base/file.h"
#include "base/progress.h"
#include "base/status.h"
#include "base/utf8.h"
#include "eval/run/starts.h"
#include "google/protobuf/text_format.h"
#include "replay/verify.h"
#include "rpc/explain/last_chance.h"

namespace xworld::cli {
namespace {

struct Finding {
  bool is_race = false;
  bool crashes = false;
  std::optional<v1::GameState> scenario;
};

absl::StatusOr<Finding> Examine(const std::string& path, Host& host) {
  XW_ASSIGN_OR_RETURN(const Replay replay, Replay::Read(path));
  if (replay.players() > 1) return Finding{.is_race = true};
  if (!Crashes(replay, 0)) return Finding{};
  const v1::Verdict verdict = Verify(replay);
  if (!verdict.verified()) return Invalid(verdict.problem());
  XW_ASSIGN_OR_RETURN(const std::optional<int> step, LastChance(replay, 0, host));
  Finding finding = {.crashes = true};
  if (!step) return finding;
  if (absl::StatusOr<v1::GameState> state = ScenarioOfCrash(replay, *step); state.ok()) {
    finding.scenario = *std::move(state);
  }
  return finding;
}

std::string AsText(const v1::GameState& state, const std::string& source) {
  std::string text;
  google::protobuf::TextFormat::PrintToString(state, &text);
  return absl::StrCat("# A second before the last chance in ", Printable(AsUtf8(source)), "\n",
                      text);
}

}  // namespace

absl::Status WriteCrashScenarios(std::span<const std::string> files, const std::string& folder,
                                 int threads) {
  constexpr size_t kFilesPerUpdate = 64;
  if (std::error_code error;
      std::filesystem::exists(folder, error) && !std::filesystem::is_empty(folder, error)) {
    return Invalid(folder, " is not empty; choose another folder for --scenarios");
  }
  Host host({.threads = threads});
  std::map<size_t, std::string> texts;  // The key is the number of the replay.
  int races = 0;
  int crashes = 0;
  size_t read = 0;
  for (Progress progress("searching", static_cast<int>(files.size()));
       read < files.size() && texts.size() < kMaxScenarios; progress.Show(static_cast<int>(read))) {
    std::vector<absl::StatusOr<Finding>> found(
        std::min({kFilesPerUpdate, files.size() - read, kMaxScenarios - texts.size()}));
    host.pool.ForEach(static_cast<int>(found.size()),
                      [&](int i) { found[i] = Examine(files[read + i], host); });
    for (const absl::StatusOr<Finding>& finding : found) {
      const std::string& path = files[read++];
      XW_RETURN_IF_ERROR(Within(path, finding.status()));
      const auto& [is_race, crashed, scenario] = *finding;
      races += int{is_race};
      crashes += int{crashed};
      if (scenario) texts[read - 1] = AsText(*scenario, path);
    }
  }
  const std::string counts =
      absl::StrCat("of ", read, " replays, ",
                   races > 0 ? absl::StrCat(races, " are races, which cannot be scenarios, ") : "",
                   crashes, " end in a crash, and ", texts.size(), " of those give a scenario");
  if (texts.empty()) return Invalid(counts);
  XW_RETURN_IF_ERROR(MakeFolders(folder));
  for (const auto& [number, text] : texts) {
    const std::string path = absl::StrFormat("%s/crash-%04d.textproto", folder, number);
    XW_RETURN_IF_ERROR(WriteFile(path, text, {.sync = false}));
  }
  std::cout << counts << "; they are in " << Printable(folder) << "\n";
  if (read < files.size()) {
    std::cout << "a job takes no more scenarios than that, so " << files.size() - read
              << " replays were left out\n";
  }
  return absl::OkStatus();
}

}  // namespace xworld::cli
