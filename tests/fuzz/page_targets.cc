#include "tests/fuzz/page_targets.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#include "absl/log/check.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "agents/network.h"
#include "base/envelope.h"
#include "base/file.h"
#include "base/json.h"
#include "eval/report/audit.h"
#include "eval/report/reports.h"
#include "eval/run/replay_finder.h"
#include "eval/run/run_folder.h"
#include "eval/run/stored_episodes.h"
#include "eval/stats/aggregate.h"
#include "replay/verify.h"
#include "viewer/html.h"
#include "viewer/page/replay_player.h"
#include "web/ranking/submission_intake.h"
#include "web/view/listing.h"

namespace xworld {
namespace {

namespace fs = std::filesystem;
using Halves = std::pair<std::string_view, std::string_view>;

Halves SplitOnce(std::string_view text, char separator) {
  return absl::StrSplit(text, absl::MaxSplits(separator, 1));
}

struct Scratch {
  Scratch() { CHECK(mkdtemp(path.data()) != nullptr); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { fs::remove_all(path); }

  std::string path = fs::temp_directory_path() / "xworld-fuzz-XXXXXX";
};

// The search must not write anywhere else.
bool IsPlainPath(std::string_view name) {
  const auto is_plain = [](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains("_./", c);
  };
  return !name.starts_with('/') && !absl::StrContains(name, "..") &&
         std::ranges::all_of(name, is_plain);
}

bool ListsAll(const std::string& folder, std::string_view query) {
  web::Request request;
  for (const std::string_view line : absl::StrSplit(query, '\n')) {
    request.query.insert(SplitOnce(line, '='));
  }
  web::Catalogue catalogue(*web::ConfinedPath::Root(folder));
  std::shared_ptr<const web::FolderIndex> folder_index = catalogue.Get();
  while (!folder_index->whole) folder_index = catalogue.Get();
  const absl::StatusOr<web::Listing> listing = web::List(*folder_index, request);
  if (!listing.ok()) return false;
  CHECK_LE(listing->matching(), listing->total());
  CHECK(!ToJson(*listing).empty());
  return listing->unreadable() == 0;
}

}  // namespace

bool TryPage(std::string_view input) {
  const std::string file =
      Replay::Parse(input).ok() ? std::string(input) : Wrap(kReplayFormat, input);
  page::Showing showing;
  if (!viewer::AddReplay("title", file, 0, showing).ok()) return false;
  const Replay replay = *Replay::Parse(file);
  if (replay.last_frame() - replay.first_frame() > kMostFuzzedFrames) return false;

  page::ReplayPlayer replay_player(page::PackedReplay::Unpack(showing.replays(0).packed()));
  while (replay_player.Check()) {
  }
  const bool verified = absl::StrContains(replay_player.Describe(), R"("verdict":1)");
  CHECK_EQ(verified, Verify(replay).verified());
  const int middle = (replay.first_frame() + replay.last_frame()) / 2;
  replay_player.SceneAt(middle, 0);
  if (replay_player.TakeOver(middle, 0)) {
    replay_player.Drive({.pedal = Controls::kFull});
    CHECK_EQ(Verify(Replay::Parse(replay_player.Keep().file)).problem(), "");
  }
  return verified;
}

bool TryFolder(std::string_view input) {
  static ThreadPool pool(1);
  const Scratch scratch;
  const std::vector<std::string_view> sections = absl::StrSplit(input, "\n--- ");
  std::vector<std::string> replays;
  for (const std::string_view section : std::span(sections).subspan(1)) {
    const auto [name, bytes] = SplitOnce(section, '\n');
    const fs::path path = fs::path(scratch.path) / name;
    if (!IsPlainPath(name) || !MakeFolders(path.parent_path()).ok() ||
        !WriteFile(path, bytes, {.sync = false}).ok()) {
      return false;
    }
    if (name.ends_with(kReplayExtension)) replays.push_back(path);
  }

  google::protobuf::RepeatedPtrField<v1::MethodRuns> methods;
  methods.Add()->set_name("method");
  methods[0].add_runs()->set_folder(scratch.path);
  if (const auto aggregate = Aggregate(methods, Disk()); aggregate.ok()) {
    AggregateReport(*aggregate);
  }
  if (const auto plan = ReadPlan(Disk(), scratch.path); plan.ok()) {
    if (plan->episodes() * plan->agents_size() > kMostFuzzedFrames) return false;
    StoredEpisodes::Read(Disk(), scratch.path, *plan).IgnoreError();
    FindWholeReplays(Disk(), scratch.path, "").IgnoreError();
  }
  v1::Verdicts verdicts = VerifyFiles(replays, pool);
  AuditRuns({scratch.path}, verdicts);
  return ListsAll(scratch.path, sections[0]) && verdicts.runs_size() == 1 &&
         verdicts.runs(0).verified();
}

bool TrySubmission(std::string_view input) {
  static const Scratch scratch;
  static const auto store = *web::Store::Open(scratch.path + "/ranking.db", /*episodes=*/1);
  static web::Examiner examiner(*store, {.threads = 1, .max_memory = 32 << 20},
                                std::chrono::milliseconds(10));
  const auto [name, rest] = SplitOnce(input, '\n');
  const auto [config, body] = SplitOnce(rest, '\n');
  for (const std::string& file :
       {std::string(body), Wrap(kReplayFormat, body), Wrap(kWeightsFormat, body)}) {
    const web::Request request = {
        .query = {{"name", std::string(name)}, {"config", std::string(config)}},
        .body = [&file](size_t) { return file; }};
    const absl::StatusOr<ranking::Entry> entry =
        web::SubmissionIntake({}, *store, examiner).Take(request);
    CHECK_EQ(*store->Count(std::nullopt), int{entry.ok()});
    if (!entry.ok()) continue;
    CHECK_OK(store->Board(entry->board(), 0));
    CHECK_OK(store->Remove(entry->id()));
    return true;
  }
  return false;
}

}  // namespace xworld
