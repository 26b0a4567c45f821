#include "web/view/catalogue.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/time/clock.h"
#include "base/json.h"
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
std::shared_ptr<const Run> ReadRun(const Place& folder, const Shelf& shelf, absl::Time planned) {
  const absl::StatusOr<std::string> json = folder.Read(kPlanFile, kMaxPlanMebibytes);
  v1::Plan plan;
  if (!json.ok() || !ParseStoredJson(*json, plan).ok()) return nullptr;
  Run run = {.path = shelf.path, .planned = planned};
  for (const v1::Plan::Agent& agent : plan.agents()) {
    run.folders.emplace(shelf.PathOf(agent.replay_folder()), run.agents.size());
    run.agents.push_back(agent.name());
  }
  if (IsTournament(plan)) {
    const absl::StatusOr<v1::Plan> checked = MakeTournament(plan);
    if (!checked.ok()) return nullptr;
    run.seating = Seating(*checked);
  }
  return std::make_shared<Run>(std::move(run));
}

int AgentOf(const Shelf& shelf, std::string_view name, size_t player, size_t players) {
  if (!shelf.run) return -1;
  if (shelf.run->seating.empty()) return shelf.run->folders.at(shelf.path);
  uint32_t race = 0;
  const bool numbered = absl::SimpleAtoi(name.substr(0, name.find('.')), &race);
  const size_t seat = race * players + player;
  return numbered && seat < shelf.run->seating.size() ? shelf.run->seating[seat] : -1;
}

absl::Status ReadOutcome(const Place& folder, const Shelf& shelf, Shelf::File& file) {
  XW_ASSIGN_OR_RETURN(const std::string bytes, folder.Read(file.name, kMaxReplayMebibytes));
  XW_ASSIGN_OR_RETURN(const Replay replay, Replay::Parse(bytes));
  const v1::EpisodeRecord& outcome = replay.message().outcome();
  file.seed = outcome.episode_seed();
  const auto add = [&](const auto& player, int place) {
    // NaN could not be sorted.
    file.players.push_back({player.score() >= 0 ? std::min(player.score(), 1e12) : 0,
                            player.last_frame() > 0 ? player.last_frame() : outcome.last_frame(),
                            player.ending(), place,
                            AgentOf(shelf, file.name, file.players.size(), replay.players())});
  };
  if (outcome.players_size() != replay.players()) {
    add(outcome, 0);
  } else {
    for (const v1::Player& player : outcome.players()) add(player, player.place());
  }
  return absl::OkStatus();
}

// One look at the whole folder.
class Survey {
 public:
  Survey(const Place& root, const Shelves& before) : before_(before) {
    Visit(root, ".", nullptr, 0);
  }

  Shelves& shelves() { return now_; }

 private:
  void Visit(const Place& folder, const std::string& path, std::shared_ptr<const Run> run,
             int depth) {
    static const auto kNone = std::make_shared<const Shelf>();
    const auto found = before_.by_path.find(path);
    std::shared_ptr<const Shelf> shelf = found == before_.by_path.end() ? kNone : found->second;
    const auto owner = run && run->folders.contains(path) ? run : nullptr;
    if (!shelf->settled || shelf->changed != Modified(folder.status()) || shelf->run != owner) {
      shelf = List(folder, {.path = path, .run = owner}, *shelf);
    }
    now_.by_path[path] = shelf;
    if (shelf->own_run) run = shelf->own_run;
    for (const std::string& name : shelf->folders) {
      const absl::StatusOr<Place> inner = folder.Below(name);
      if (inner.ok() && depth < kMaxDepth) Visit(*inner, shelf->PathOf(name), run, depth + 1);
    }
  }

  std::shared_ptr<const Shelf> List(const Place& folder, Shelf shelf, const Shelf& old) {
    shelf.changed = Modified(folder.status());
    shelf.settled = absl::Now() - shelf.changed > kTimeToSettle;
    for (Place::Item& item : folder.List()) {
      struct stat status = {};
      if (item.is_link) {
        ++shelf.links;
      } else if (item.is_folder) {
        shelf.folders.push_back(std::move(item.name));
      } else if (item.name == "report.html") {
        shelf.has_report = true;
      } else if (item.name == kPlanFile && folder.Stat(item.name, status)) {
        const bool same = old.own_run && old.own_run->planned == Modified(status);
        shelf.own_run = same ? old.own_run : ReadRun(folder, shelf, Modified(status));
      } else if (absl::EndsWithIgnoreCase(item.name, kReplayExtension) &&
                 folder.Stat(item.name, status)) {
        Add(folder,
            {.name = std::move(item.name), .written = Modified(status), .size = status.st_size},
            old, shelf);
      }
    }
    return std::make_shared<Shelf>(std::move(shelf));
  }

  void Add(const Place& folder, Shelf::File file, const Shelf& old, Shelf& shelf) {
    const auto known = std::ranges::lower_bound(old.files, file.name, {}, &Shelf::File::name);
    const absl::Time start = absl::Now();
    if (known != old.files.end() && known->name == file.name && known->written == file.written &&
        known->size == file.size && old.run == shelf.run) {
      file = *known;
    } else if (reading_ < kReadAtOnce) {
      file.problem = ReadOutcome(folder, shelf, file).message();
      reading_ += absl::Now() - start;
    } else {
      now_.whole = shelf.settled = false;
      return;
    }
    if (start - file.written < kTimeToSettle) shelf.settled = false;
    shelf.files.push_back(std::move(file));
  }

  const Shelves& before_;
  Shelves now_ = {.whole = true};
  absl::Duration reading_;
};

}  // namespace

std::string Shelf::PathOf(std::string_view name) const {
  return path == "." ? std::string(name) : absl::StrCat(path, "/", name);
}

Catalogue::Catalogue(Place root)
    : root_(std::move(root)), follower_([this](const std::stop_token& stop) { Follow(stop); }) {}

void Catalogue::Follow(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [this] { return wanted_ || !shelves_->whole; }) &&
         !stop.stop_requested()) {
    wanted_ = false;
    const std::shared_ptr<const Shelves> before = shelves_;
    lock.unlock();
    // The root's time is as of its opening.
    const absl::StatusOr<Place> root = root_.Below(".");
    auto now =
        std::make_shared<Shelves>(std::move(Survey(root.value_or(root_), *before).shelves()));
    lock.lock();
    shelves_ = std::move(now);
    changed_.notify_all();
  }
}

std::shared_ptr<const Shelves> Catalogue::Get() {
  std::unique_lock lock(mutex_);
  wanted_ = true;
  changed_.notify_all();
  changed_.wait_for(lock, kPatience, [this, old = shelves_] { return shelves_ != old; });
  return shelves_;
}

}  // namespace xworld::web
