#include "eval/run/replay_finder.h"

#include <algorithm>
#include <filesystem>
#include <system_error>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "base/status.h"
#include "eval/run/plan.h"
#include "eval/run/run_folder.h"
#include "eval/run/stored_episodes.h"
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
  std::ranges::sort(files);
  return files;
}

absl::StatusOr<int> ChooseAgent(const v1::Plan& plan, const std::string& name) {
  if (name.empty() && (plan.agents_size() == 1 || IsTournament(plan))) return 0;
  if (IsTournament(plan)) {
    return Invalid("a tournament's agents share its replays; name none");
  }
  std::string names;
  for (int i = 0; i < plan.agents_size(); ++i) {
    if (plan.agents(i).name() == name) return i;
    absl::StrAppend(&names, i > 0 ? ", " : "", plan.agents(i).name());
  }
  return Invalid("the agent must be one of the run's: ", names);
}

absl::StatusOr<int> EpisodeNumber(const std::string& text, int count) {
  int number = 0;
  if (absl::SimpleAtoi(text, &number) && number >= 0 && number < count) return number;
  return Invalid("--episode must be from 0 to ", count - 1,
                 ", or worst or best in a run's folder, but is ", text);
}

absl::StatusOr<std::vector<Records>> FinishedRecords(const fs::path& folder, const v1::Plan& plan) {
  XW_ASSIGN_OR_RETURN(std::vector<Records> lists, ReadReportedRecords(Disk(), folder, plan));
  if (!lists.empty()) return lists;
  XW_ASSIGN_OR_RETURN(StoredEpisodes stored, StoredEpisodes::Read(Disk(), folder, plan));
  if (!std::ranges::all_of(stored.lists[0].records, IsFinished)) {
    return Invalid("the run in ", folder.string(), " lacks replays; resume it");
  }
  return std::vector{std::move(stored.lists[0].records)};
}

absl::StatusOr<Files> FindInRun(const fs::path& folder, const v1::Plan& plan,
                                const ReplayQuery& query) {
  XW_ASSIGN_OR_RETURN(const int agent, ChooseAgent(plan, query.agent));
  const std::string& replays = plan.agents(agent).replay_folder();
  if (query.episode.empty()) {
    if (KeptReplays(plan) == 0) return Invalid("the run was made with --replays none");
    XW_ASSIGN_OR_RETURN(Files files, ListFiles(folder / replays));
    if (std::ssize(files) >= KeptReplays(plan) && files[0] != folder / replays) return files;
    return Invalid("the run lacks replays of ", query.agent,
                   "; resume it, or leave --agent out to see what it has");
  }
  int episode = 0;
  if (const bool best = absl::EqualsIgnoreCase(query.episode, "best");
      best || absl::EqualsIgnoreCase(query.episode, "worst")) {
    XW_ASSIGN_OR_RETURN(std::vector<Records> lists, FinishedRecords(folder, plan));
    const Records& records = lists[agent];
    const auto rank = [best](const auto& record) {
      return best ? -record.score() : RankOf(record, 0).first;
    };
    episode = static_cast<int>(std::ranges::min_element(records, {}, rank) - records.begin());
  } else {
    XW_ASSIGN_OR_RETURN(episode, EpisodeNumber(query.episode, plan.episodes()));
  }
  const fs::path path = folder / ReplayFile(replays, episode);
  if (std::error_code error; KeptReplays(plan) < plan.episodes() && !fs::exists(path, error)) {
    return Invalid("the run has no replay of episode ", episode,
                   ", since it was made with --replays ", plan.replays());
  }
  return Files{path};
}

// With an `agent` it adds only that one's.
absl::Status AddWholeRun(FileSource& files, const fs::path& folder, const v1::Plan& plan,
                         std::optional<int> agent, Files& paths) {
  if (KeptReplays(plan) < plan.episodes()) {
    return Invalid("the run in ", folder.string(),
                   " lacks replays, since it was made with replays ", plan.replays());
  }
  XW_RETURN_IF_ERROR(CheckIsEvaluation(plan, folder));
  XW_ASSIGN_OR_RETURN(const StoredEpisodes stored, StoredEpisodes::Read(files, folder, plan));
  XW_RETURN_IF_ERROR(stored.report);
  for (int i = 0; i < plan.agents_size(); ++i) {
    for (int episode = 0; agent.value_or(i) == i && episode < plan.episodes(); ++episode) {
      paths.push_back(folder / ReplayFile(plan.agents(i).replay_folder(), episode));
      if (stored.lists[i].replays[episode] == StoredEpisodes::ReplayState::kWhole) continue;
      return Invalid(paths.back(), " is missing or damaged; resume its run to play it again");
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Files> FindReplays(const ReplayQuery& query) {
  if (query.paths.empty()) return Invalid("name a replay file, or a folder of them");
  if (query.paths.size() == 1 && !(query.agent.empty() && query.episode.empty())) {
    const absl::StatusOr<v1::Plan> plan = ReadPlan(Disk(), query.paths[0]);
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
    if (found.empty() &&
        (!query.episode.empty() || FindRuns(Disk(), path).value_or(Findings()).runs.empty())) {
      return Invalid(path, " holds no ", kReplayExtension, " files");
    }
    files.insert(files.end(), found.begin(), found.end());
  }
  if (query.episode.empty()) return files;
  XW_ASSIGN_OR_RETURN(const int number,
                      EpisodeNumber(query.episode, static_cast<int>(files.size())));
  return Files{files[number]};
}

absl::StatusOr<WholeReplays> FindWholeReplays(FileSource& files, const std::string& path,
                                              const std::string& agent) {
  XW_ASSIGN_OR_RETURN(Findings found, FindWholeRuns(files, path));
  const bool is_run = !found.runs.empty() && found.runs[0] == path;
  if (!is_run && !agent.empty()) {
    return Invalid("an agent needs a run's folder, which ", path, " is not");
  }
  if (is_run) found = {.runs = {path}};
  WholeReplays whole = {.paths = std::move(found.other_replays)};
  for (const fs::path& folder : found.runs) {
    XW_ASSIGN_OR_RETURN(const v1::Plan plan, ReadPlan(files, folder));
    std::optional<int> chosen;
    if (is_run) {
      XW_ASSIGN_OR_RETURN(chosen, ChooseAgent(plan, agent));
    }
    if (found.runs.size() == 1 && whole.paths.empty()) whole.config = plan.config();
    XW_RETURN_IF_ERROR(AddWholeRun(files, folder, plan, chosen, whole.paths));
  }
  if (whole.paths.empty()) return Invalid(path, " holds no ", kReplayExtension, " files");
  std::ranges::sort(whole.paths);
  return whole;
}

}  // namespace xworld
