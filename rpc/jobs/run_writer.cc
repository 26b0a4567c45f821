#include "rpc/jobs/run_writer.h"

#include "absl/strings/str_format.h"
#include "eval/run/plan.h"
#include "eval/run/run_folder.h"

namespace xworld {

using ReplayState = StoredEpisodes::ReplayState;

RunWriter::RunWriter(ClientFiles& files, const v1::Plan& plan, std::filesystem::path folder,
                     StoredEpisodes& stored)
    : files_(files),
      plan_(plan),
      folder_(std::move(folder)),
      stored_(stored),
      worst_(ListCount(plan)) {
  for (int list = 0; list < ListCount(plan) && !KeepsAll(); ++list) {
    auto& [records, replays] = stored.lists[list];
    for (const int episode : WorstEpisodes(records, KeptReplays(plan))) {
      worst_[list].insert(RankOf(records[episode], episode));
    }
    // An interruption can leave a replay that worse ones have displaced.
    for (int episode = 0; episode < plan.episodes(); ++episode) {
      if (!worst_[list].contains(RankOf(records[episode], episode))) RemoveReplay(list, episode);
    }
  }
}

bool RunWriter::KeepsAll() const { return KeptReplays(plan_) == plan_.episodes(); }

std::string RunWriter::ReplayPath(int list, int episode) const {
  return folder_ / ReplayFile(plan_.agents(list).replay_folder(), episode);
}

void RunWriter::RemoveReplay(int list, int episode) {
  ReplayState& state = stored_.lists[list].replays[episode];
  if (state != ReplayState::kAbsent) files_.Remove(ReplayPath(list, episode));
  state = ReplayState::kAbsent;
}

std::vector<int> RunWriter::LackingReplays(int list) const {
  const auto& [records, replays] = stored_.lists[list];
  std::vector<int> lacking = WorstEpisodes(records, KeptReplays(plan_));
  std::erase_if(lacking, [&](int episode) { return replays[episode] == ReplayState::kWhole; });
  return lacking;
}

void RunWriter::AddRecord(int list, int episode) {
  if (KeepsAll()) return;
  if (unsaved_.agent() != list) SaveRecords();
  unsaved_.set_agent(list);
  unsaved_.add_episodes(episode);
  *unsaved_.add_records() = stored_.lists[list].records[episode];
}

void RunWriter::OfferReplay(int list, int episode, std::string_view replay) {
  auto& [records, replays] = stored_.lists[list];
  std::set<EpisodeRank>& worst = worst_[list];
  if (!KeepsAll()) {
    worst.insert(RankOf(records[episode], episode));
    if (std::ssize(worst) > KeptReplays(plan_)) {
      const int best = worst.extract(std::prev(worst.end())).value().second;
      RemoveReplay(list, best);
      if (best == episode) return;
    }
  }
  // One that a power cut damages fails its checksum, and is played again.
  files_.Write(ReplayPath(list, episode), replay);
  replays[episode] = ReplayState::kWhole;
}

void RunWriter::SaveRecords() {
  if (unsaved_.episodes().empty()) return;
  const std::string path = folder_ / kUnfinishedFolder /
                           absl::StrFormat("%d-%06d.xwp", unsaved_.agent(), unsaved_.episodes(0));
  files_.Write(path, Wrap(kPlayedFormat, unsaved_.SerializeAsString()));
  stored_.interim_files.push_back(path);
  unsaved_.Clear();
}

void RunWriter::Finish(const Document& report, bool sync) {
  files_.Write(folder_, report.files(), sync);
  for (const std::string& path : stored_.interim_files) files_.Remove(path);
  if (!KeepsAll()) files_.Remove(folder_ / kUnfinishedFolder);
}

}  // namespace xworld
