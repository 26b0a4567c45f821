#include "rpc/jobs/evaluation.h"

#include <chrono>
#include <optional>
#include <set>
#include <vector>

#include "base/differences.h"
#include "base/json.h"
#include "base/status.h"
#include "env/simd/dispatch.h"
#include "eval/report/reports.h"
#include "eval/run/plan.h"
#include "eval/run/run_folder.h"
#include "eval/run/seating.h"
#include "eval/stats/standings.h"
#include "eval/stats/summary.h"
#include "replay/format.h"
#include "rpc/jobs/client_files.h"
#include "rpc/jobs/play_list.h"
#include "rpc/jobs/run_writer.h"

namespace xworld {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr auto kSavingPeriod = std::chrono::seconds(1);
// A policy that resumes a run must first play this many of its stored episodes again.
constexpr size_t kEpisodesToRepeat = 64;

absl::Status NotAsStored(const v1::Plan& plan, int list, int episode) {
  return absl::FailedPreconditionError(absl::StrCat(
      "cannot resume, because ", plan.agents(list).name(), " does not play episode ", episode,
      " as the run has it: it is another policy, or it draws at random. Start in a new folder"));
}

// Refuses what a client sends as this episode of the plan, unless that is what it is.
absl::Status CheckEpisode(const v1::Episode& played, bool recorded, const v1::Plan& plan,
                          int episode) {
  if (!recorded) return CheckRecord(played.record(), plan, episode);
  XW_ASSIGN_OR_RETURN(const Replay replay, Replay::Parse(played.replay()));
  XW_RETURN_IF_ERROR(
      CheckSame(played.record(), "its record", replay.message().outcome(), "its replay"));
  return CheckReplay(replay.config(), replay.message().has_state(), played.record(), plan, episode);
}

class Evaluation {
 public:
  Evaluation(const v1::EvaluationJob& job, std::span<const v1::Plan> plans, Host& host,
             JobClient& client)
      : job_(job),
        plans_(plans),
        host_(host),
        client_(client),
        files_(client, host),
        begun_(plans.size()) {}

  absl::StatusOr<v1::JobResult> Run() {
    if (job_.resume()) XW_RETURN_IF_ERROR(FindBegunRuns());
    if (job_.agents().empty()) XW_RETURN_IF_ERROR(CheckSamePolicy());
    for (size_t i = 0; i < plans_.size(); ++i) XW_RETURN_IF_ERROR(CarryOut(plans_[i], begun_[i]));
    if (!job_.sweep().empty()) {
      const Document document = SweepReport(points_);
      if (stores()) files_.Write(job_.out(), document);
      result_.set_text(document.text());
    }
    return std::move(result_);
  }

 private:
  // It is given each episode with its number in the plan.
  using Take = absl::FunctionRef<absl::Status(int episode, const v1::Episode&)>;

  bool stores() const { return !job_.out().empty(); }

  fs::path FolderOf(const v1::Plan& plan) const {
    const std::string part = PartName(plan);
    return part.empty() ? fs::path(job_.out()) : fs::path(job_.out()) / part;
  }

  // Refuses a folder that holds anything else than these runs, before any is changed.
  absl::Status FindBegunRuns() {
    std::vector<std::string> paths;
    for (const v1::Plan& plan : plans_) paths.push_back(FolderOf(plan) / kPlanFile);
    files_.Expect(paths);
    for (size_t i = 0; i < plans_.size(); ++i) {
      absl::StatusOr<v1::Plan> stored = ReadPlan(files_, FolderOf(plans_[i]));
      if (absl::IsNotFound(stored.status())) continue;
      XW_RETURN_IF_ERROR(stored.status());
      stored->set_config_name(plans_[i].config_name());  // A file may have moved.
      const std::string changes = Differences(*stored, kPlanFile, plans_[i], "this one");
      if (!changes.empty()) {
        return absl::FailedPreconditionError(
            absl::StrCat(FolderOf(plans_[i]).string(),
                         ": cannot resume, because this is another run:\n", changes));
      }
      begun_[i] = true;
    }
    if (std::ranges::count(begun_, true) == 0) return CheckEmpty(files_, job_.out());
    for (size_t i = 0; i < plans_.size(); ++i) {
      if (!begun_[i]) XW_RETURN_IF_ERROR(CheckEmpty(files_, FolderOf(plans_[i])));
    }
    return job_.sweep().empty() ? absl::OkStatus() : CheckNoOtherPoints();
  }

  // A sweep may gain points. One that lost any would have a summary of only a part of its folder.
  absl::Status CheckNoOtherPoints() {
    XW_ASSIGN_OR_RETURN(const std::vector<FileSource::Entry> entries, files_.List(job_.out()));
    std::set<std::string> planned;
    for (const v1::Plan& plan : plans_) planned.insert(PartName(plan));
    for (const auto& [name, is_folder] : entries) {
      if (!is_folder || planned.contains(name)) continue;
      if (absl::IsNotFound(ReadPlan(files_, fs::path(job_.out()) / name).status())) continue;
      return absl::FailedPreconditionError(absl::StrCat(
          job_.out(), ": cannot resume, because this sweep lacks the folder's point ", name));
    }
    return absl::OkStatus();
  }

  // All the plans come before the first episode, so that a folder shows which runs it lacks. A job
  // that fails before then leaves nothing behind.
  void WritePlans() {
    if (std::exchange(plans_written_, true)) return;
    v1::FileChange how;
    how.set_sync(true);
    how.set_is_new(true);
    for (size_t i = 0; i < plans_.size(); ++i) {
      if (!begun_[i]) files_.Write(FolderOf(plans_[i]) / kPlanFile, ToJson(plans_[i]), how);
    }
  }

  // The client's own policy has no fingerprint, so only its play can show that it is the same.
  absl::Status CheckSamePolicy() {
    for (size_t i = 0; i < plans_.size(); ++i) {
      if (!begun_[i]) continue;
      const v1::Plan& plan = plans_[i];
      XW_ASSIGN_OR_RETURN(const auto stored, StoredEpisodes::Read(files_, FolderOf(plan), plan));
      const Records& records = stored.lists[0].records;
      // The longest episodes show the most of it.
      std::vector<int> best = WorstEpisodes(records, plan.episodes());
      best.erase(best.begin(),
                 best.end() - std::min<ptrdiff_t>(std::ssize(best), kEpisodesToRepeat));
      if (best.empty()) continue;
      return Play(plan, 0, best, /*record=*/false, [&](int episode, const v1::Episode& played) {
        return SameOutcome(played.record(), records[episode]) ? absl::OkStatus()
                                                              : NotAsStored(plan, 0, episode);
      });
    }
    return absl::OkStatus();
  }

  // Calls `pause` whenever there is nothing more to take for now.
  absl::Status Play(
      const v1::Plan& plan, int list, const std::vector<int>& episodes, bool record, Take take,
      absl::FunctionRef<void()> pause = [] {}) {
    v1::EpisodeList seeds;
    *seeds.mutable_config() = plan.config();
    seeds.set_record(record);
    for (const int episode : episodes) seeds.add_seeds(SeedOf(plan, episode));
    const auto take_all = [&](std::span<v1::Episode> ended) {
      for (const v1::Episode& played : ended) {
        const int episode = episodes[played.index()];
        if (job_.client_plays()) {
          XW_RETURN_IF_ERROR(Within(absl::StrCat("episode ", episode),
                                    CheckEpisode(played, record, plan, episode)));
        }
        XW_RETURN_IF_ERROR(take(episode, played));
      }
      pause();
      return absl::OkStatus();
    };
    if (job_.client_plays()) return PlayListInClient(seeds, client_, take_all);
    return PlayList(seeds, DriversOf(plan, list, episodes), job_.num_envs(), host_, take_all);
  }

  Drivers DriversOf(const v1::Plan& plan, int list, const std::vector<int>& episodes) const {
    if (!IsTournament(plan)) return {.agents = {&job_.agents(list)}};
    Drivers drivers;
    for (const v1::Agent& agent : job_.agents()) drivers.agents.push_back(&agent);
    const std::vector<int32_t> all = Seating(plan);
    const ptrdiff_t players = plan.config().players();
    for (const int race : episodes) {
      std::copy_n(all.begin() + race * players, players, std::back_inserter(drivers.seating));
    }
    return drivers;
  }

  void ShowProgress(const v1::Plan& plan, int list, int done) {
    v1::JobUpdate update;
    v1::JobUpdate::Progress& progress = *update.mutable_progress();
    const std::string part = PartName(plan);
    progress.set_label(absl::StrCat(part, part.empty() ? "" : ": ",
                                    IsTournament(plan) ? "racing" : plan.agents(list).name()));
    progress.set_done(done);
    progress.set_total(plan.episodes());
    client_.Tell(std::move(update));
  }

  // Plays what one list lacks. Returns its steps a second, or 0 if it lacked nothing.
  absl::StatusOr<double> Complete(const v1::Plan& plan, int list, Records& records,
                                  std::optional<RunWriter>& writer) {
    std::vector<int> episodes = writer ? writer->LackingReplays(list) : std::vector<int>();
    for (int episode = 0; episode < plan.episodes(); ++episode) {
      if (!IsFinished(records[episode])) episodes.push_back(episode);
    }
    if (episodes.empty()) return 0;
    int done = plan.episodes() - static_cast<int>(episodes.size());
    double steps = 0;
    const Clock::time_point begin = Clock::now();
    Clock::time_point saved = begin;
    const auto take = [&](int episode, const v1::Episode& played) {
      const bool is_new = !IsFinished(records[episode]);
      if (is_new) records[episode] = played.record();
      if (!is_new && !SameOutcome(played.record(), records[episode])) {
        return NotAsStored(plan, list, episode);
      }
      steps += std::ceil(1.0 * played.record().last_frame() / plan.config().frame_skip());
      ++done;
      if (!writer) return absl::OkStatus();
      WritePlans();
      if (is_new) writer->AddRecord(list, episode);
      writer->OfferReplay(list, episode, played.replay());
      return absl::OkStatus();
    };
    const auto pause = [&] {
      ShowProgress(plan, list, done);
      if (!writer || (!job_.client_plays() && Clock::now() - saved < kSavingPeriod)) return;
      writer->SaveRecords();
      saved = Clock::now();
    };
    ShowProgress(plan, list, done);
    XW_RETURN_IF_ERROR(Play(plan, list, episodes, writer && KeptReplays(plan) > 0, take, pause));
    if (writer) writer->SaveRecords();
    return steps / std::chrono::duration<double>(Clock::now() - begin).count();
  }

  absl::Status CarryOut(const v1::Plan& plan, bool begun) {
    v1::Spec spec;
    *spec.mutable_config() = plan.config();
    const int64_t count = int64_t{plan.episodes()} * ListCount(plan);
    const int64_t written = stores() ? count : 0;
    const int64_t pairs = IsTournament(plan) ? plan.agents_size() * plan.agents_size() : 0;
    // The last term is for the names in the CSV, and for the resamples of each pair of agents.
    const Holdings holdings = {
        .records = 2 * count,
        .written_records = written,
        .bytes = 2 * written * Players(plan.config()) * LongestName(plan) + pairs * (16 << 10)};
    XW_ASSIGN_OR_RETURN(const Quota::Share memory, host_.Reserve(holdings, spec));

    XW_ASSIGN_OR_RETURN(
        StoredEpisodes stored,
        begun ? StoredEpisodes::Read(files_, FolderOf(plan), plan) : StoredEpisodes(plan));
    std::optional<RunWriter> writer;
    if (stores()) writer.emplace(files_, plan, FolderOf(plan), stored);
    std::vector<Records> records;
    std::vector<double> speeds;
    for (int list = 0; list < ListCount(plan); ++list) {
      XW_ASSIGN_OR_RETURN(speeds.emplace_back(),
                          Complete(plan, list, stored.lists[list].records, writer));
    }
    records.reserve(stored.lists.size());
    for (StoredEpisodes::List& list : stored.lists) records.push_back(std::move(list.records));
    // A whole report stays as it is.
    if (writer && stored.reported && HasWholePageAndCsv(files_, FolderOf(plan), plan)) {
      writer->Finish(Document());
      writer.reset();
    }
    if (!IsTournament(plan)) return ReportAgents(plan, std::move(records), speeds, writer);
    ReportTournament(plan, std::move(records[0]), writer);
    return absl::OkStatus();
  }

  absl::Status ReportAgents(const v1::Plan& plan, std::vector<Records> records,
                            std::span<const double> speeds, std::optional<RunWriter>& writer) {
    v1::JobUpdate update;
    v1::Summary& summary = *update.add_summaries();
    v1::Report& report = *summary.mutable_report();
    XW_ASSIGN_OR_RETURN(report, MakeReport(plan, std::move(records)));
    XW_ASSIGN_OR_RETURN(const Kernels kernels, ChosenKernels());
    report.set_simd_target(kernels.name);
    if (writer) {
      const EpisodePictures pictures =
          KeptReplays(plan) > 0 ? DrawEpisodes(report, files_, FolderOf(plan), host_.pool)
                                : EpisodePictures();
      writer->Finish(EvaluationReport(report, pictures));
    }
    std::vector<Records> aside(speeds.size());
    for (int i = 0; i < report.agents_size(); ++i) {
      report.mutable_agents(i)->set_steps_per_second(speeds[i]);
      report.mutable_agents(i)->mutable_records()->Swap(&aside[i]);
    }
    if (!job_.sweep().empty()) points_.push_back(report);
    for (int i = 0; i < report.agents_size() && job_.send_records(); ++i) {
      report.mutable_agents(i)->mutable_records()->Swap(&aside[i]);
    }
    summary.set_name(PartName(plan));
    summary.set_text(EvaluationTables(report).text());
    client_.Tell(std::move(update));
    return absl::OkStatus();
  }

  void ReportTournament(const v1::Plan& plan, Records races, std::optional<RunWriter>& writer) {
    v1::Standings& standings = *result_.mutable_standings() = MakeStandings(plan, races);
    const Document document = TournamentReport(standings, plan, races);
    if (writer) writer->Finish(document);
    result_.set_text(document.text());
    if (!job_.send_records()) return;
    standings.mutable_records()->Swap(&races);
    const std::vector<int32_t> seating = Seating(plan);
    result_.mutable_seating()->Add(seating.begin(), seating.end());
  }

  const v1::EvaluationJob& job_;
  const std::span<const v1::Plan> plans_;
  Host& host_;
  JobClient& client_;
  ClientFiles files_;
  std::vector<bool> begun_;  // Whether each plan's folder had its plan when the job started.
  bool plans_written_ = false;
  std::vector<v1::Report> points_;  // A sweep keeps its reports, without their records.
  v1::JobResult result_;
};

}  // namespace

absl::Status CheckEmpty(FileSource& files, const std::string& folder) {
  const absl::StatusOr<std::vector<FileSource::Entry>> entries = files.List(folder);
  if (absl::IsNotFound(entries.status())) return absl::OkStatus();
  XW_RETURN_IF_ERROR(Within(folder, entries.status()));
  const auto is_partial = [](const auto& entry) { return entry.name.ends_with(".partial"); };
  if (std::ranges::all_of(*entries, is_partial)) return absl::OkStatus();
  return Invalid(folder, " is not empty, but holds no run to resume");
}

absl::StatusOr<v1::JobResult> Evaluate(const v1::EvaluationJob& job,
                                       std::span<const v1::Plan> plans, Host& host,
                                       JobClient& client) {
  return Evaluation(job, plans, host, client).Run();
}

}  // namespace xworld
