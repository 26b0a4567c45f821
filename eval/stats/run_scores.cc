#include "eval/stats/run_scores.h"

#include <algorithm>
#include <tuple>

#include "agents/registry.h"
#include "base/status.h"
#include "base/table.h"
#include "base/utf8.h"
#include "configs/config.h"
#include "eval/run/plan.h"
#include "eval/run/run_folder.h"
#include "eval/run/sweep.h"
#include "eval/run/training_folder.h"

namespace xworld {
namespace {

using Steps = std::optional<int64_t>;

// Runs stop at the end of a rollout, so counts of steps that are this close stand for one length.
constexpr double kSameLength = 1.01;
constexpr double kShortestCurve = 1.25;

// One policy's result on one task.
struct Score {
  size_t task;
  double mean;
  std::string policy;
  std::string label;
  std::string source;
};

// This is the same for one policy on all tasks.
std::string LabelOf(const v1::AgentSummary& agent) {
  const bool by_name = agent.fingerprint().empty() || agent.fingerprint() == kNamesakeFingerprint;
  return by_name ? agent.name() : agent.fingerprint();
}

// Tells policies apart. Of one that ran in the client, only a copy of its evaluation can be told:
// that has the same name and the same statistics.
std::string PolicyOf(const v1::AgentSummary& agent) {
  if (!RanInClient(agent.name(), agent.fingerprint())) return LabelOf(agent);
  return absl::StrCat(agent.name(), "\n", agent.score().mean(), "\n", agent.score().iqm(), "\n",
                      agent.score().min(), "\n", agent.score().max(), "\n",
                      agent.contacts_per_episode());
}

// Joins each chain of counts that are close to their neighbours, under its lowest. A chain that is
// wider than that is a run's own dense checkpoints, and stays apart.
std::map<Steps, std::vector<Score>> JoinLengths(const std::map<Steps, std::vector<Score>>& exact) {
  const auto close = [](auto low, auto high) {
    return static_cast<double>(*high->first) <= kSameLength * static_cast<double>(*low->first);
  };
  std::map<Steps, std::vector<Score>> joined;
  for (auto first = exact.begin(); first != exact.end();) {
    auto last = first;
    while (std::next(last) != exact.end() && close(last, std::next(last))) ++last;
    const bool one_length = first == last || close(first, last);
    const Steps lowest = first->first;
    for (++last; first != last; ++first) {
      std::vector<Score>& scores = joined[one_length ? lowest : first->first];
      scores.insert(scores.end(), first->second.begin(), first->second.end());
    }
  }
  return joined;
}

using Methods = google::protobuf::RepeatedPtrField<v1::MethodRuns>;

// The points of a training sweep are different methods, and not runs of one.
absl::Status AddMethods(const v1::MethodRuns& given, FileSource& files, Methods& methods) {
  const std::filesystem::path folder = given.runs_size() == 1 ? given.runs(0).folder() : "";
  const v1::TrainingPlans plans =
      folder.empty() ? v1::TrainingPlans()
                     : ReadTrainingPlans(files, folder).value_or(v1::TrainingPlans());
  if (plans.runs().empty() || plans.runs(0).folder().empty() || plans.runs(0).point().empty()) {
    *methods.Add() = given;
    return absl::OkStatus();
  }
  XW_RETURN_IF_ERROR(FindWholeRuns(files, folder).status());
  for (std::string last; const v1::TrainingPlan& run : plans.runs()) {
    if (PointName(run.point()) == last) continue;
    last = PointName(run.point());
    v1::MethodRuns& method = *methods.Add();
    method.set_name(absl::StrCat(given.name(), " ", last));
    method.add_runs()->set_folder(folder / last);
  }
  return absl::OkStatus();
}

class RunSorter {
 public:
  explicit RunSorter(const Metric& metric) : metric_(metric) {}

  absl::Status Add(const v1::MethodRuns& method, FileSource& files) {
    XW_RETURN_IF_ERROR(CheckName(method.name()));
    if (std::ranges::count(sorted_.methods, method.name(), &RunScores::Method::name) > 0) {
      return Invalid("two methods are called ", method.name());
    }
    if (method.runs().empty()) return Invalid(method.name(), " has no runs");
    sorted_.methods.push_back({.name = method.name()});
    scores_.emplace_back();
    temperature_.reset();
    for (const v1::MethodRuns::Run& run : method.runs()) {
      XW_RETURN_IF_ERROR(run.has_report() ? AddRun(run.report(), run.source())
                                          : AddFolder(files, run.folder()));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<RunScores> Finish() {
    for (size_t i = 0; i < scores_.size(); ++i) {
      RunScores::Method& method = sorted_.methods[i];
      if (scores_[i].size() > 1 && scores_[i].contains(std::nullopt)) {
        return Invalid("only some runs of ", method.name,
                       " say how many steps they were trained for");
      }
      for (const auto& [steps, scores] : JoinLengths(scores_[i])) {
        XW_ASSIGN_OR_RETURN(method.by_trained_steps[steps], Tabulate(method.name, steps, scores));
      }
      KeepLengthsOfAllRuns(method);
      XW_RETURN_IF_ERROR(CheckLoneRun(method));
    }
    return sorted_;
  }

 private:
  static std::string After(Steps steps) {
    return steps ? " after " + Grouped(static_cast<double>(*steps)) + " steps" : "";
  }

  absl::Status AddFolder(FileSource& files, const std::string& folder) {
    XW_ASSIGN_OR_RETURN(const Findings found, FindWholeRuns(files, folder));
    if (found.runs.empty()) {
      return Invalid("'", folder,
                     "' holds no run that an evaluation wrote, or a training with a suite");
    }
    for (const std::filesystem::path& training : found.trainings) {
      const v1::TrainingPlans plans =
          ReadTrainingPlans(files, training).value_or(v1::TrainingPlans());
      if (plans.runs().empty()) continue;
      if (PointName(plans.runs(0).point()) == PointName(plans.runs().rbegin()->point())) continue;
      return Invalid(training.string(),
                     " is a sweep, whose points are different methods; name it by itself");
    }
    for (const std::filesystem::path& path : found.runs) {
      XW_ASSIGN_OR_RETURN(const v1::Report report, ReadReport(files, path));
      XW_RETURN_IF_ERROR(AddRun(report, AsUtf8(path.string())));
    }
    return absl::OkStatus();
  }

  absl::Status AddRun(const v1::Report& report, const std::string& source) {
    XW_RETURN_IF_ERROR(CheckName(source));
    return Within(source, AddScores(report, source));
  }

  absl::Status AddScores(const v1::Report& report, const std::string& source) {
    XW_RETURN_IF_ERROR(CheckRange("the number of agents", report.agents_size(), 1, kMaxAgents));
    XW_RETURN_IF_ERROR(CheckRange("trained_steps", report.trained_steps(), 0, kMaxTrainedSteps));
    if (temperature_.value_or(report.temperature()) != report.temperature()) {
      return Invalid("its temperature is not that of its method's other runs");
    }
    temperature_ = report.temperature();
    XW_ASSIGN_OR_RETURN(const size_t task, TaskOf(report));
    const Steps steps = report.has_trained_steps() ? Steps(report.trained_steps()) : std::nullopt;
    for (const v1::AgentSummary& agent : report.agents()) {
      if (report.agents_size() > 1 && IsBuiltInAgent(agent.name())) {
        return Invalid("each of its agents would count as a training run, but ", agent.name(),
                       " is built in; evaluate that apart");
      }
      XW_RETURN_IF_ERROR(metric_.CheckHas(agent));
      const double mean = metric_.reported(agent);
      XW_RETURN_IF_ERROR(CheckRange(absl::StrCat("a mean ", metric_.name), mean,
                                    metric_.is_total ? -kLargestTotal : 0,
                                    metric_.is_total ? kLargestTotal : 1e12));
      if (++count_ > kMaxRunScores) {
        return Invalid("there are more than ", kMaxRunScores, " scores");
      }
      scores_.back()[steps].push_back({task, mean,
                                       absl::StrCat(PolicyOf(agent), "\n", report.temperature()),
                                       LabelOf(agent), source});
    }
    return absl::OkStatus();
  }

  absl::StatusOr<size_t> TaskOf(const v1::Report& report) {
    XW_ASSIGN_OR_RETURN(const Config config, Resolve(report.config()));
    const auto [task, is_new] = tasks_.emplace(
        std::pair{WorldOf(config).SerializeAsString(), report.scenario().SerializeAsString()},
        tasks_.size());
    if (!is_new) return task->second;
    std::string name = ConfigName(report);
    XW_RETURN_IF_ERROR(CheckName(name));
    if (std::ranges::count(sorted_.tasks, name) > 0) {
      absl::StrAppend(&name, " (task ", tasks_.size(), ", another ",
                      report.has_scenario() ? "scenario)" : "config)");
    }
    sorted_.tasks.push_back(name);
    return task->second;
  }

  absl::StatusOr<Matrix> Tabulate(const std::string& method, Steps steps,
                                  std::vector<Score> scores) {
    std::ranges::stable_sort(scores, {}, &Score::label);
    const std::vector<std::string>& tasks = sorted_.tasks;
    Matrix matrix(tasks.size());
    for (const Score& score : scores) {
      const auto [first, is_new] =
          sources_.emplace(std::tuple{score.task, steps, score.policy}, score.source);
      if (!is_new) {
        return Invalid(score.source, ": this run is given twice: its policy is the same as ",
                       first->second, "'s, and one policy is one training run");
      }
      matrix[score.task].push_back(score.mean);
    }
    for (size_t task = 0; task < tasks.size(); ++task) {
      if (matrix[task].empty()) {
        return Invalid("the tasks differ: ", method, After(steps), " has no run on ", tasks[task]);
      }
      if (matrix[task].size() != matrix[0].size()) {
        return Invalid(method, After(steps), " has ", matrix[0].size(), " runs on ", tasks[0],
                       ", but ", matrix[task].size(), " on ", tasks[task]);
      }
    }
    return matrix;
  }

  // A few of a method's runs, such as those that went on for longer, must not stand for all.
  void KeepLengthsOfAllRuns(RunScores::Method& method) {
    size_t runs = 0;
    for (const auto& [steps, matrix] : method.by_trained_steps) {
      runs = std::max(runs, matrix[0].size());
    }
    std::erase_if(method.by_trained_steps, [&](const auto& length) {
      const size_t some = length.second[0].size();
      if (some == runs) return false;
      sorted_.notes.push_back(absl::StrCat(method.name, After(length.first),
                                           " is left out: it has only ", some, " of ", runs,
                                           " runs."));
      return true;
    });
  }

  // If each length has one score, only the lengths tell one run's curve from many runs' ends.
  absl::Status CheckLoneRun(const RunScores::Method& method) {
    const auto& lengths = method.by_trained_steps;
    if (lengths.size() < 2 || lengths.begin()->second[0].size() > 1) return absl::OkStatus();
    const auto first = static_cast<double>(lengths.begin()->first.value_or(0));
    const auto last = static_cast<double>(lengths.rbegin()->first.value_or(0));
    const std::string found =
        absl::StrCat(method.name, " has one score at each of ", lengths.size(), " lengths, from ",
                     Grouped(first), " to ", Grouped(last), " steps");
    constexpr std::string_view kAdvice =
        "If they are different runs, give them equal --trained-steps.";
    if (last < kShortestCurve * first) {
      return Invalid(found,
                     ", which is too wide for one length and too narrow for a learning curve. ",
                     kAdvice);
    }
    sorted_.notes.push_back(
        absl::StrCat(found, ". They count as the learning curve of one run. ", kAdvice));
    return absl::OkStatus();
  }

  const Metric metric_;
  RunScores sorted_;
  std::optional<float> temperature_;                         // That of the last method's runs.
  std::vector<std::map<Steps, std::vector<Score>>> scores_;  // By method.
  int count_ = 0;
  std::map<std::pair<std::string, std::string>, size_t> tasks_;  // By config and scenario.
  std::map<std::tuple<size_t, Steps, std::string>, std::string> sources_;
};

}  // namespace

absl::StatusOr<RunScores> SortRuns(
    const google::protobuf::RepeatedPtrField<v1::MethodRuns>& methods, FileSource& files,
    const Metric& metric) {
  Methods all;
  for (const v1::MethodRuns& method : methods) {
    if (all.size() <= kMaxMethods) XW_RETURN_IF_ERROR(AddMethods(method, files, all));
  }
  XW_RETURN_IF_ERROR(
      CheckRange("the number of methods", std::max(all.size(), methods.size()), 1, kMaxMethods));
  RunSorter sorter(metric);
  for (const v1::MethodRuns& method : all) XW_RETURN_IF_ERROR(sorter.Add(method, files));
  return sorter.Finish();
}

}  // namespace xworld
