#include "web/view/catalogue.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/time/clock.h"
#include "base/status.h"
#include "eval/run/plan.h"
#include "eval/run/run_folder.h"
#include "eval/run/seating.h"
#include "replay/format.h"

namespace xworld::web {
namespace {

constexpr int kMaxDepth = 64;
constexpr absl::Duration kReadAtOnce = absl::Seconds(1);  // Then what it has so far is shown.
// A folder's time is coarse, and a file that is being copied in does not change it.
constexpr absl::Duration kTimeToSettle = absl::Seconds(3);
constexpr std::chrono::milliseconds kPatience(300);

absl::Time Modified(const struct stat& status) { return absl::TimeFromTimespec(status.st_mtim); }

// Other tools write files of this name too.
std::shared_ptr<const Run> ReadRun(const ConfinedPath& folder, const IndexedFolder& indexed,
                                   absl::Time planned) {
  const absl::StatusOr<std::string> json = folder.Read(kPlanFile, kMaxPlanMebibytes);
  const absl::StatusOr<v1::Plan> plan = ParsePlan(json.value_or(""));
  if (!plan.ok()) return nullptr;
  Run run = {.path = indexed.path, .planned = planned, .episodes = plan->episodes()};
  for (const v1::Plan::Agent& agent : plan->agents()) {
    run.folders.emplace(indexed.PathOf(agent.replay_folder()), run.agents.size());
    run.agents.push_back(agent.name());
    run.fingerprints.push_back(agent.fingerprint());
  }
  if (IsTournament(*plan)) run.seating = Seating(*plan);
  return std::make_shared<Run>(std::move(run));
}

int AgentOf(const IndexedFolder& indexed, std::string_view name, size_t player, size_t players) {
  if (!indexed.run) return -1;
  if (indexed.run->seating.empty()) return indexed.run->folders.at(indexed.path);
  uint32_t race = 0;
  const bool numbered = absl::SimpleAtoi(name.substr(0, name.find('.')), &race);
  const size_t seat = race * players + player;
  return numbered && seat < indexed.run->seating.size() ? indexed.run->seating[seat] : -1;
}

absl::Status ReadOutcome(const ConfinedPath& folder, const IndexedFolder& indexed,
                         IndexedFolder::File& file) {
  XW_ASSIGN_OR_RETURN(const std::string bytes, folder.Read(file.name, kMaxReplayMebibytes));
  XW_ASSIGN_OR_RETURN(const Replay replay, Replay::Parse(bytes));
  const v1::EpisodeRecord& outcome = replay.message().outcome();
  file.seed = outcome.episode_seed();
  const auto add = [&](const auto& player, int place) {
    // NaN could not be sorted.
    file.players.push_back({player.score() >= 0 ? std::min(player.score(), 1e12) : 0,
                            player.last_frame() > 0 ? player.last_frame() : outcome.last_frame(),
                            player.ending(), place,
                            AgentOf(indexed, file.name, file.players.size(), replay.players())});
  };
  if (outcome.players_size() != replay.players()) {
    add(outcome, 0);
  } else {
    for (const v1::Player& player : outcome.players()) add(player, player.place());
  }
  return absl::OkStatus();
}

// One look at the whole folder.
class FolderScan {
 public:
  FolderScan(const ConfinedPath& root, const FolderIndex& before) : before_(before) {
    Visit(root, ".", nullptr, 0);
  }

  FolderIndex& folder_index() { return now_; }

 private:
  void Visit(const ConfinedPath& folder, const std::string& path, std::shared_ptr<const Run> run,
             int depth) {
    static const auto kNone = std::make_shared<const IndexedFolder>();
    const auto found = before_.by_path.find(path);
    std::shared_ptr<const IndexedFolder> indexed =
        found == before_.by_path.end() ? kNone : found->second;
    const auto owner = run && run->folders.contains(path) ? run : nullptr;
    if (!indexed->settled || indexed->changed != Modified(folder.status()) ||
        indexed->run != owner) {
      indexed = List(folder, {.path = path, .run = owner}, *indexed);
    }
    now_.by_path[path] = indexed;
    if (indexed->own_run) run = indexed->own_run;
    for (const std::string& name : indexed->folders) {
      const absl::StatusOr<ConfinedPath> inner = folder.Below(name);
      if (inner.ok() && depth < kMaxDepth) Visit(*inner, indexed->PathOf(name), run, depth + 1);
    }
  }

  std::shared_ptr<const IndexedFolder> List(const ConfinedPath& folder, IndexedFolder indexed,
                                            const IndexedFolder& old) {
    indexed.changed = Modified(folder.status());
    indexed.settled = absl::Now() - indexed.changed > kTimeToSettle;
    for (ConfinedPath::Item& item : folder.List()) {
      struct stat status = {};
      if (item.is_link) {
        ++indexed.links;
      } else if (item.is_folder) {
        indexed.folders.push_back(std::move(item.name));
      } else if (item.name == kPageFile) {
        indexed.has_report = true;
      } else if (item.name == kPlanFile && folder.Stat(item.name, status)) {
        const bool same = old.own_run && old.own_run->planned == Modified(status);
        indexed.own_run = same ? old.own_run : ReadRun(folder, indexed, Modified(status));
      } else if (absl::EndsWithIgnoreCase(item.name, kReplayExtension) &&
                 folder.Stat(item.name, status)) {
        Add(folder,
            {.name = std::move(item.name), .written = Modified(status), .size = status.st_size},
            old, indexed);
      }
    }
    return std::make_shared<IndexedFolder>(std::move(indexed));
  }

  void Add(const ConfinedPath& folder, IndexedFolder::File file, const IndexedFolder& old,
           IndexedFolder& indexed) {
    const auto known =
        std::ranges::lower_bound(old.files, file.name, {}, &IndexedFolder::File::name);
    const absl::Time start = absl::Now();
    if (known != old.files.end() && known->name == file.name && known->written == file.written &&
        known->size == file.size && old.run == indexed.run) {
      file = *known;
    } else if (reading_ < kReadAtOnce) {
      file.problem = ReadOutcome(folder, indexed, file).message();
      reading_ += absl::Now() - start;
    } else {
      now_.whole = indexed.settled = false;
      return;
    }
    if (start - file.written < kTimeToSettle) indexed.settled = false;
    indexed.files.push_back(std::move(file));
  }

  const FolderIndex& before_;
  FolderIndex now_ = {.whole = true};
  absl::Duration reading_;
};

}  // namespace

std::string IndexedFolder::PathOf(std::string_view name) const {
  return path == "." ? std::string(name) : absl::StrCat(path, "/", name);
}

Catalogue::Catalogue(ConfinedPath root)
    : root_(std::move(root)), follower_([this](const std::stop_token& stop) { Follow(stop); }) {}

void Catalogue::Follow(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [this] { return wanted_ || !folder_index_->whole; }) &&
         !stop.stop_requested()) {
    wanted_ = false;
    const std::shared_ptr<const FolderIndex> before = folder_index_;
    lock.unlock();
    // The root's time is as of its opening.
    const absl::StatusOr<ConfinedPath> root = root_.Below(".");
    auto now = std::make_shared<FolderIndex>(
        std::move(FolderScan(root.value_or(root_), *before).folder_index()));
    lock.lock();
    folder_index_ = std::move(now);
    changed_.notify_all();
  }
}

std::shared_ptr<const FolderIndex> Catalogue::Get() {
  std::unique_lock lock(mutex_);
  wanted_ = true;
  changed_.notify_all();
  changed_.wait_for(lock, kPatience, [this, old = folder_index_] { return folder_index_ != old; });
  return folder_index_;
}

}  // namespace xworld::web
