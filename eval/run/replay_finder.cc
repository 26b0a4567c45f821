#include "eval/run/replay_finder.h"

#include <algorithm>
#include <filesystem>
#include <system_error>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "base/status.h"
#include "eval/run/plan.h"
#include "eval/run/run_folder.h"
#include "replay/format.h"

namespace xworld {
namespace {

namespace fs = std::filesystem;
using Files = std::vector<std::string>;

absl::StatusOr<Files> ListFiles(const fs::path& path) {
  std::error_code error;
  if (!fs::is_directory(path, error)) return Files{path};
  Files files;
  for (fs::recursive_directory_iterator entry(path, error), end; !error && entry != end;
       entry.increment(error)) {
    if (absl::EndsWithIgnoreCase(entry->path().native(), kReplayExtension)) {
      files.push_back(entry->path());
    }
  }
  if (error) return absl::ErrnoToStatus(error.value(), "cannot list " + path.string());
  if (files.empty()) return Invalid(path.string(), " holds no ", kReplayExtension, " files");
  std::ranges::sort(files);
  return files;
}

absl::StatusOr<int> ChooseAgent(const v1::Plan& plan, const std::string& name) {
  if (name.empty() && (plan.agents_size() == 1 || IsTournament(plan))) return 0;
  if (IsTournament(plan)) {
    return Invalid("a tournament's agents share its replays; leave out --agent");
  }
  std::string names;
  for (int i = 0; i < plan.agents_size(); ++i) {
    if (plan.agents(i).name() == name) return i;
    absl::StrAppend(&names, i > 0 ? ", " : "", plan.agents(i).name());
  }
  return Invalid("--agent must name one of the run's agents: ", names);
}

absl::StatusOr<int> EpisodeNumber(const std::string& text, int count) {
  int number = 0;
  if (absl::SimpleAtoi(text, &number) && number >= 0 && number < count) return number;
  return Invalid("--episode must be from 0 to ", count - 1,
                 ", or worst or best in a run's folder, but is ", text);
}

absl::StatusOr<Files> FindInRun(const fs::path& folder, const v1::Plan& plan,
                                const ReplayQuery& query) {
  XW_ASSIGN_OR_RETURN(const int agent, ChooseAgent(plan, query.agent));
  const std::string& replays = plan.agents(agent).replay_folder();
  if (query.episode.empty()) return ListFiles(folder / replays);
  const bool best = absl::EqualsIgnoreCase(query.episode, "best");
  if (!best && !absl::EqualsIgnoreCase(query.episode, "worst")) {
    XW_ASSIGN_OR_RETURN(const int episode, EpisodeNumber(query.episode, plan.episodes()));
    return Files{folder / ReplayFile(replays, episode)};
  }
  XW_ASSIGN_OR_RETURN(const v1::Report report, ReadReport(folder));
  if (agent >= report.agents_size()) {
    return Invalid("the report in ", folder.string(), " is not that of its plan");
  }
  const auto& records = report.agents(agent).records();
  const auto chosen = std::ranges::min_element(
      records, {},
      [best](const v1::EpisodeRecord& record) { return best ? -record.score() : record.score(); });
  return Files{folder / ReplayFile(replays, static_cast<int>(chosen - records.begin()))};
}

}  // namespace

absl::StatusOr<Files> FindReplays(const ReplayQuery& query) {
  if (query.paths.empty()) return Invalid("name a replay file, or a folder of them");
  if (query.paths.size() == 1 && !(query.agent.empty() && query.episode.empty())) {
    const absl::StatusOr<v1::Plan> plan = ReadPlan(query.paths[0]);
    if (plan.ok()) return FindInRun(query.paths[0], *plan, query);
    if (std::error_code error;
        fs::is_directory(query.paths[0], error) && !absl::IsNotFound(plan.status())) {
      return plan.status();
    }
  }
  if (!query.agent.empty()) return Invalid("--agent needs one folder that `eval --out` wrote");
  Files files;
  for (const std::string& path : query.paths) {
    XW_ASSIGN_OR_RETURN(const Files found, ListFiles(path));
    files.insert(files.end(), found.begin(), found.end());
  }
  if (query.episode.empty()) return files;
  XW_ASSIGN_OR_RETURN(const int number,
                      EpisodeNumber(query.episode, static_cast<int>(files.size())));
  return Files{files[number]};
}

}  // namespace xworld
