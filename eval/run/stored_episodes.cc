#include "eval/run/stored_episodes.h"

#include <algorithm>

#include "base/bounded_parse.h"
#include "base/cancel_scope.h"
#include "base/status.h"
#include "eval/run/plan.h"
#include "eval/run/run_folder.h"
#include "replay/verify.h"

namespace xworld {
namespace {

namespace fs = std::filesystem;
using ReplayState = StoredEpisodes::ReplayState;

constexpr size_t kMaxPlayedMebibytes = 256;

absl::Status ReadPlayed(std::string_view file, const v1::Plan& plan, StoredEpisodes& stored) {
  XW_ASSIGN_OR_RETURN(const std::string_view payload, Unwrap(kPlayedFormat, file));
  v1::PlayedEpisodes played;
  XW_RETURN_IF_ERROR(ParseBounded(payload, 4 * kMaxPlayedMebibytes << 20, played));
  XW_RETURN_IF_ERROR(CheckRange("the agent", played.agent(), 0, ListCount(plan) - 1));
  for (int i = 0; i < std::min(played.episodes_size(), played.records_size()); ++i) {
    const int episode = played.episodes(i);
    XW_RETURN_IF_ERROR(CheckRange("an episode", episode, 0, plan.episodes() - 1));
    XW_RETURN_IF_ERROR(CheckRecord(played.records(i), plan, episode));
    stored.lists[played.agent()].records[episode] = played.records(i);
  }
  return absl::OkStatus();
}

// Fills in the episode's `record` from its replay, unless it has one.
ReplayState ExamineReplay(std::string_view file, const v1::Plan& plan, int episode,
                          v1::EpisodeRecord& record) {
  const absl::StatusOr<Replay> replay = Replay::Parse(file);
  if (!replay.ok()) return ReplayState::kDamaged;
  const v1::EpisodeRecord& outcome = replay->message().outcome();
  if (!CheckReplay(Describe(*replay), plan, episode).ok()) return ReplayState::kDamaged;
  if (!IsFinished(record)) record = outcome;
  return SameOutcome(record, outcome) ? ReplayState::kWhole : ReplayState::kDamaged;
}

absl::Status ReadReplays(FileSource& files, const fs::path& folder, const v1::Plan& plan,
                         StoredEpisodes::List& list) {
  XW_ASSIGN_OR_RETURN(const auto entries, EntriesOf(files, folder));
  std::vector<int> episodes;
  std::vector<std::string> paths;
  for (int episode = 0; episode < plan.episodes(); ++episode) {
    const fs::path path = ReplayFile(folder.string(), episode);
    if (!Has(entries, path.filename().string())) continue;
    episodes.push_back(episode);
    paths.push_back(path);
  }
  files.Expect(paths);
  for (size_t i = 0; i < paths.size(); ++i) {
    CancelScope::Check();
    const int episode = episodes[i];
    list.replays[episode] = ExamineReplay(files.Read(paths[i], kMaxReplayMebibytes).value_or(""),
                                          plan, episode, list.records[episode]);
  }
  return absl::OkStatus();
}

}  // namespace

StoredEpisodes::StoredEpisodes(const v1::Plan& plan) : lists(ListCount(plan)) {
  for (List& list : lists) {
    for (int episode = 0; episode < plan.episodes(); ++episode) list.records.Add();
    list.replays.resize(plan.episodes());
  }
}

absl::StatusOr<StoredEpisodes> StoredEpisodes::Read(FileSource& files, const fs::path& folder,
                                                    const v1::Plan& plan) {
  StoredEpisodes stored(plan);
  XW_ASSIGN_OR_RETURN(const auto entries, EntriesOf(files, folder));
  if (Has(entries, kUnfinishedFolder)) {
    XW_ASSIGN_OR_RETURN(const auto interim, EntriesOf(files, folder / kUnfinishedFolder));
    for (const auto& [name, is_folder] : interim) {
      if (name.ends_with(".xwp")) stored.interim_files.push_back(folder / kUnfinishedFolder / name);
    }
  }
  files.Expect(stored.interim_files);
  for (const std::string& path : stored.interim_files) {
    ReadPlayed(files.Read(path, kMaxPlayedMebibytes).value_or(""), plan, stored).IgnoreError();
  }
  absl::StatusOr<std::vector<Records>> reported = ReadReportedRecords(files, folder, plan);
  stored.report = reported.status();
  if (absl::IsResourceExhausted(stored.report)) return stored.report;
  for (size_t i = 0; reported.ok() && i < std::min(reported->size(), stored.lists.size()); ++i) {
    if (CheckRecords((*reported)[i], plan).ok()) stored.lists[i].records.Swap(&(*reported)[i]);
  }
  for (int i = 0; i < ListCount(plan); ++i) {
    XW_RETURN_IF_ERROR(
        ReadReplays(files, folder / plan.agents(i).replay_folder(), plan, stored.lists[i]));
  }
  return stored;
}

EpisodeRank RankOf(const v1::EpisodeRecord& record, int episode) {
  double lowest = record.score();
  for (const v1::Player& player : record.players()) lowest = std::min(lowest, player.score());
  return {lowest, episode};
}

std::vector<int> WorstEpisodes(const Records& records, int count) {
  std::vector<int> episodes;
  for (int episode = 0; episode < records.size(); ++episode) {
    if (IsFinished(records[episode])) episodes.push_back(episode);
  }
  std::ranges::sort(episodes, {}, [&](int episode) { return RankOf(records[episode], episode); });
  episodes.resize(std::min<size_t>(episodes.size(), count));
  return episodes;
}

}  // namespace xworld
