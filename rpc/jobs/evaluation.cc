#include "rpc/jobs/evaluation.h"

#include <chrono>
#include <deque>
#include <map>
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
#include "replay/verify.h"
#include "rpc/jobs/client_files.h"
#include "rpc/jobs/play_list.h"
#include "rpc/jobs/run_writer.h"

namespace xworld {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr auto kSavingPeriod = std::chrono::seconds(1);
// A policy that resumes a run must first play this many of its stored episodes again.
constexpr ptrdiff_t kEpisodesToRepeat = 64;
// Scenarios are played in one list, up to about these limits, so that small ones fill a batch.
constexpr size_t kScenariosAtOnce = 1024;
constexpr size_t kEpisodesAtOnce = 1 << 16;
// With more scenarios, pictures and waiting for the disk would take far longer than the play.
constexpr size_t kFewScenarios = 32;

// A run while it is being played.
struct OpenRun {
  const v1::Plan& plan;
  Quota::Share memory;
  StoredEpisodes stored;
  std::optional<RunWriter> writer;
};

// Its runs differ only in their scenarios.
using Group = std::deque<OpenRun>;

struct PlannedEpisode {
  OpenRun* run;
  int number;  // It is counted within its plan.
};

v1::EpisodeList ListOf(const std::vector<PlannedEpisode>& episodes) {
  v1::EpisodeList list;
  Config& config = *list.mutable_config() = episodes[0].run->plan.config();
  list.set_temperature(episodes[0].run->plan.temperature());
  for (const OpenRun* last = nullptr; const auto& [run, number] : episodes) {
    const v1::Plan& plan = run->plan;
    list.add_seeds(SeedOf(plan, number));
    if (!plan.has_scenario()) continue;
    v1::Starts& starts = *list.mutable_starts();
    if (std::exchange(last, run) != run) {
      v1::GameState& state = *starts.add_states() = plan.scenario().state();
      *state.mutable_config() = plan.config();
      // The room for the replays follows from this.
      config.set_max_frames(std::max(config.max_frames(), plan.config().max_frames()));
    }
    starts.add_of_seeds(starts.states_size() - 1);
  }
  return list;
}

absl::Status CheckAsStored(PlannedEpisode episode, int list, const v1::EpisodeRecord& played) {
  const auto& [run, number] = episode;
  if (SameOutcome(played, run->stored.lists[list].records[number])) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(
      "cannot resume, because ", run->plan.agents(list).name(), " does not play episode ", number,
      run->plan.has_scenario() ? " of " : "", run->plan.scenario().name(),
      " as the run has it: it is another policy, or it draws at random. Start in a new folder"));
}

// Refuses what a client sends as this episode of the plan, unless that is what it is.
absl::Status CheckEpisode(const v1::Episode& played, bool recorded, const v1::Plan& plan,
                          int episode) {
  if (!recorded) return CheckRecord(played.record(), plan, episode);
  XW_ASSIGN_OR_RETURN(const Replay replay, Replay::Parse(played.replay()));
  XW_RETURN_IF_ERROR(
      CheckSame(played.record(), "its record", replay.message().outcome(), "its replay"));
  return CheckReplay(Describe(replay), plan, episode);
}

class Evaluation {
 public:
  Evaluation(const v1::EvaluationJob& job, std::span<v1::Plan> plans, Host& host, JobClient& client)
      : job_(job),
        plans_(plans),
        host_(host),
        client_(client),
        files_(client, host),
        begun_(plans.size()) {}

  absl::StatusOr<v1::JobResult> Run() {
    XW_ASSIGN_OR_RETURN(const Kernels kernels, ChosenKernels());
    simd_target_ = kernels.name;
    if (job_.resume()) XW_RETURN_IF_ERROR(FindBegunRuns());
    if (job_.agents().empty()) XW_RETURN_IF_ERROR(CheckSamePolicy());
    for (size_t next = 0; next < plans_.size();) {
      Group group;
      XW_RETURN_IF_ERROR(OpenGroup(next, group));
      XW_RETURN_IF_ERROR(PlayAndReport(group));
    }
    if (has_summary()) {
      const Document document =
          job_.sweep().empty() ? ScenariosReport(parts_) : SweepReport(parts_);
      if (stores()) files_.Write(job_.out(), document.files());
      result_.set_text(document.text());
      result_.set_html(document.cell());
    } else if (shows_suite()) {
      result_.set_html(SuiteReport(parts_).cell());
    }
    return std::move(result_);
  }

 private:
  using Take = absl::FunctionRef<absl::Status(PlannedEpisode, const v1::Episode&)>;

  bool stores() const { return !job_.out().empty(); }

  bool has_summary() const { return !job_.sweep().empty() || !job_.scenarios().empty(); }
  bool shows_suite() const { return !job_.suite().empty() && job_.send_records(); }
  bool has_many_scenarios() const {
    return !job_.scenarios().empty() && plans_.size() > kFewScenarios;
  }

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
      // The plans of 0.2 do not mark a policy that is named like a built-in agent. So it may go on
      // with any unmarked run of its name, even that agent's, if CheckSamePolicy() agrees.
      if (job_.agents().empty() && stored->agents(0).fingerprint().empty() &&
          !plans_[i].agents(0).fingerprint().empty()) {
        for (v1::Plan& plan : plans_) plan.mutable_agents(0)->clear_fingerprint();
      }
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
    return has_summary() ? CheckNoOtherParts() : absl::OkStatus();
  }

  // A job may gain points or scenarios. If it lost any, its summary would be of only a part of its
  // folder.
  absl::Status CheckNoOtherParts() {
    XW_ASSIGN_OR_RETURN(const std::vector<FileSource::Entry> entries, files_.List(job_.out()));
    std::set<std::string> planned;
    for (const v1::Plan& plan : plans_) planned.insert(PartName(plan));
    for (const auto& [name, is_folder] : entries) {
      if (!is_folder || planned.contains(name)) continue;
      if (absl::IsNotFound(ReadPlan(files_, fs::path(job_.out()) / name).status())) continue;
      return absl::FailedPreconditionError(
          absl::StrCat(job_.out(), ": cannot resume, because this job lacks the folder's ",
                       job_.sweep().empty() ? "scenario " : "point ", name));
    }
    return absl::OkStatus();
  }

  // All the plans come before the first episode, so that a folder shows which runs it lacks. A job
  // that fails before then leaves nothing behind.
  void WritePlans() {
    if (std::exchange(plans_written_, true)) return;
    const FileFlags flags = {.sync = !has_many_scenarios(), .is_new = true};
    for (size_t i = 0; i < plans_.size(); ++i) {
      if (!begun_[i]) files_.Write(FolderOf(plans_[i]) / kPlanFile, ToJson(plans_[i]), flags);
    }
  }

  // Reads what the folders hold of the plan `next`, and of those that are played along with it.
  absl::Status OpenGroup(size_t& next, Group& group) {
    do {
      const v1::Plan& plan = plans_[next];
      XW_ASSIGN_OR_RETURN(Quota::Share memory, Reserve(plan));
      XW_ASSIGN_OR_RETURN(
          StoredEpisodes stored,
          begun_[next] ? StoredEpisodes::Read(files_, FolderOf(plan), plan) : StoredEpisodes(plan));
      group.push_back({plan, std::move(memory), std::move(stored), std::nullopt});
      ++next;
    } while (next < plans_.size() && plans_[next].has_scenario() &&
             group.size() < kScenariosAtOnce &&
             (group.size() + 1) * CsvRowCount(plans_[next]) <= kEpisodesAtOnce);
    return absl::OkStatus();
  }

  absl::StatusOr<Quota::Share> Reserve(const v1::Plan& plan) {
    v1::Spec spec;
    *spec.mutable_config() = plan.config();
    const int64_t count = int64_t{plan.episodes()} * ListCount(plan);
    const int64_t written = stores() ? count : 0;
    const int64_t pairs = IsTournament(plan) ? plan.agents_size() * plan.agents_size() : 0;
    // The last term is for the names in the CSV, and for the resamples of each pair of agents.
    const Holdings holdings = {
        .states = plan.has_scenario() ? 4 : 0,
        .records = 2 * count,
        .written_records = written,
        .bytes = 2 * written * Players(plan.config()) * LongestName(plan) + pairs * (16 << 10)};
    return host_.Reserve(holdings, spec);
  }

  // The client's own policy has no fingerprint, so only its play can show that it is the same.
  absl::Status CheckSamePolicy() {
    for (size_t next = 0; next < plans_.size() && std::ranges::count(begun_, true) > 0;) {
      Group group;
      XW_RETURN_IF_ERROR(OpenGroup(next, group));
      // The longest episodes show the most of it, and the scenarios take turns.
      std::multimap<ptrdiff_t, PlannedEpisode> by_rank;
      for (OpenRun& run : group) {
        const std::vector<int> worst = WorstEpisodes(run.stored.lists[0].records, kMaxEpisodes);
        for (ptrdiff_t rank = 0; rank < std::min(std::ssize(worst), kEpisodesToRepeat); ++rank) {
          by_rank.emplace(rank, PlannedEpisode{&run, worst.rbegin()[rank]});
        }
      }
      std::vector<PlannedEpisode> best;
      for (const auto& [rank, episode] : by_rank) {
        if (std::ssize(best) < kEpisodesToRepeat) best.push_back(episode);
      }
      if (best.empty()) continue;
      return Play(best, 0, /*record=*/false,
                  [&](PlannedEpisode episode, const v1::Episode& played) {
                    return CheckAsStored(episode, 0, played.record());
                  });
    }
    return absl::OkStatus();
  }

  // Calls `pause` whenever there is nothing more to take for now.
  absl::Status Play(
      const std::vector<PlannedEpisode>& episodes, int list, bool record, Take take,
      absl::FunctionRef<void()> pause = [] {}) {
    v1::EpisodeList seeds = ListOf(episodes);
    seeds.set_record(record);
    const auto take_all = [&](std::span<v1::Episode> ended) {
      for (const v1::Episode& played : ended) {
        const PlannedEpisode episode = episodes[played.index()];
        if (job_.client_plays()) {
          XW_RETURN_IF_ERROR(
              Within(absl::StrCat("episode ", episode.number),
                     CheckEpisode(played, record, episode.run->plan, episode.number)));
        }
        XW_RETURN_IF_ERROR(take(episode, played));
      }
      pause();
      return absl::OkStatus();
    };
    if (job_.client_plays()) return PlayListInClient(seeds, client_, take_all);
    return PlayList(seeds, DriversOf(episodes, list), job_.num_envs(), host_, take_all);
  }

  Drivers DriversOf(const std::vector<PlannedEpisode>& episodes, int list) const {
    const v1::Plan& plan = episodes[0].run->plan;
    if (!IsTournament(plan)) return {.agents = {&job_.agents(list)}};
    Drivers drivers;
    for (const v1::Agent& agent : job_.agents()) drivers.agents.push_back(&agent);
    const std::vector<int32_t> all = Seating(plan);
    const ptrdiff_t players = plan.config().players();
    for (const PlannedEpisode& race : episodes) {
      std::copy_n(all.begin() + race.number * players, players,
                  std::back_inserter(drivers.seating));
    }
    return drivers;
  }

  void ShowProgress(const Group& group, int list, int left) {
    const v1::Plan& plan = group[0].plan;
    std::string label = PartName(plan);
    if (group.size() > 1) absl::StrAppend(&label, " to ", PartName(group.back().plan));
    absl::StrAppend(&label, label.empty() ? "" : ": ",
                    IsTournament(plan) ? "racing" : plan.agents(list).name());
    const int total = plan.episodes() * static_cast<int>(group.size());
    client_.TellProgress(label, total - left, total);
  }

  // Plays what one list of each run lacks. Returns the steps a second, or 0 if they lacked nothing.
  absl::StatusOr<double> PlayLacking(Group& group, int list) {
    std::vector<PlannedEpisode> episodes;
    for (OpenRun& run : group) {
      for (const int number : run.writer ? run.writer->LackingReplays(list) : std::vector<int>()) {
        episodes.push_back({&run, number});
      }
      for (int number = 0; number < run.plan.episodes(); ++number) {
        if (!IsFinished(run.stored.lists[list].records[number])) {
          episodes.push_back({&run, number});
        }
      }
    }
    if (episodes.empty()) return 0;
    int left = static_cast<int>(episodes.size());
    double steps = 0;
    const Clock::time_point begin = Clock::now();
    Clock::time_point saved = begin;
    const auto take = [&](PlannedEpisode episode, const v1::Episode& played) {
      auto& [plan, memory, stored, writer] = *episode.run;
      v1::EpisodeRecord& record = stored.lists[list].records[episode.number];
      const bool is_new = !IsFinished(record);
      if (is_new) record = played.record();
      if (!is_new) XW_RETURN_IF_ERROR(CheckAsStored(episode, list, played.record()));
      const int frames = record.last_frame() - plan.scenario().state().frame();
      steps += std::ceil(1.0 * frames / plan.config().frame_skip());
      --left;
      if (!writer) return absl::OkStatus();
      WritePlans();
      if (is_new) writer->AddRecord(list, episode.number);
      writer->OfferReplay(list, episode.number, played.replay());
      return absl::OkStatus();
    };
    const auto save = [&] {
      for (OpenRun& run : group) {
        if (run.writer) run.writer->SaveRecords();
      }
      saved = Clock::now();
    };
    const auto pause = [&] {
      ShowProgress(group, list, left);
      if (job_.client_plays() || Clock::now() - saved >= kSavingPeriod) save();
    };
    ShowProgress(group, list, left);
    XW_RETURN_IF_ERROR(
        Play(episodes, list, stores() && KeptReplays(group[0].plan) > 0, take, pause));
    save();
    return steps / std::chrono::duration<double>(Clock::now() - begin).count();
  }

  absl::Status PlayAndReport(Group& group) {
    for (auto& [plan, memory, stored, writer] : group) {
      if (stores()) writer.emplace(files_, plan, FolderOf(plan), stored);
    }
    std::vector<double> speeds;
    for (int list = 0; list < ListCount(group[0].plan); ++list) {
      XW_ASSIGN_OR_RETURN(speeds.emplace_back(), PlayLacking(group, list));
    }
    for (OpenRun& run : group) XW_RETURN_IF_ERROR(Report(run, speeds));
    return absl::OkStatus();
  }

  absl::Status Report(OpenRun& run, std::span<const double> speeds) {
    auto& [plan, memory, stored, writer] = run;
    std::vector<Records> records;
    records.reserve(stored.lists.size());
    for (StoredEpisodes::List& list : stored.lists) records.push_back(std::move(list.records));
    // A whole report stays as it is.
    if (writer && stored.report.ok() && HasWholePageAndCsv(files_, FolderOf(plan), plan)) {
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
    report.set_simd_target(simd_target_);
    if (writer) {
      EpisodePictures pictures;
      if (has_many_scenarios()) {
        pictures.problem =
            absl::StrCat("they are drawn only for up to ", kFewScenarios, " scenarios");
      } else if (KeptReplays(plan) > 0) {
        pictures = DrawEpisodes(report, files_, FolderOf(plan), host_.pool);
      }
      writer->Finish(EvaluationReport(report, pictures), /*sync=*/!has_many_scenarios());
    }
    std::vector<Records> aside(speeds.size());
    for (int i = 0; i < report.agents_size(); ++i) {
      report.mutable_agents(i)->set_steps_per_second(speeds[i]);
      report.mutable_agents(i)->mutable_records()->Swap(&aside[i]);
    }
    if (has_summary()) parts_.push_back(report);
    for (int i = 0; i < report.agents_size() && job_.send_records(); ++i) {
      report.mutable_agents(i)->mutable_records()->Swap(&aside[i]);
    }
    summary.set_name(PartName(plan));
    if (shows_suite()) parts_.push_back(report);
    const bool plots = job_.send_records() && plans_.size() <= kFewScenarios;
    const Document document = plots ? EvaluationPlots(report) : EvaluationTables(report);
    summary.set_text(document.text());
    if (job_.send_records()) summary.set_html(document.cell());
    client_.Tell(std::move(update));
    return absl::OkStatus();
  }

  void ReportTournament(const v1::Plan& plan, Records races, std::optional<RunWriter>& writer) {
    v1::Standings& standings = *result_.mutable_standings() = MakeStandings(plan, races);
    const Document document = TournamentReport(standings, plan, races);
    if (writer) writer->Finish(document);
    result_.set_text(document.text());
    result_.set_html(document.cell());
    if (!job_.send_records()) return;
    standings.mutable_records()->Swap(&races);
    const std::vector<int32_t> seating = Seating(plan);
    result_.mutable_seating()->Add(seating.begin(), seating.end());
  }

  const v1::EvaluationJob& job_;
  const std::span<v1::Plan> plans_;
  Host& host_;
  JobClient& client_;
  ClientFiles files_;
  std::vector<bool> begun_;  // Whether each plan's folder had its plan when the job started.
  std::string simd_target_;
  bool plans_written_ = false;
  std::vector<v1::Report> parts_;  // These are for the summary. Only a suite's have records.
  v1::JobResult result_;
};

}  // namespace

absl::Status CheckEmpty(FileSource& files, const std::string& folder) {
  XW_ASSIGN_OR_RETURN(const auto entries, EntriesOf(files, folder));
  const auto is_partial = [](const auto& entry) { return entry.name.ends_with(".partial"); };
  if (std::ranges::all_of(entries, is_partial)) return absl::OkStatus();
  return Invalid(folder, " is not empty, but holds no run to resume");
}

absl::StatusOr<v1::JobResult> Evaluate(const v1::EvaluationJob& job, std::span<v1::Plan> plans,
                                       Host& host, JobClient& client) {
  return Evaluation(job, plans, host, client).Run();
}

}  // namespace xworld
