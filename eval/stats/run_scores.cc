#include "eval/stats/run_scores.h"

#include <algorithm>
#include <tuple>

#include "agents/registry.h"
#include "base/status.h"
#include "base/table.h"
#include "configs/config.h"
#include "eval/run/plan.h"
#include "eval/run/sweep.h"

namespace xworld {
namespace {

class Sorter {
 public:
  absl::Status Add(const v1::MethodRuns& method) {
    XW_RETURN_IF_ERROR(CheckName(method.name()));
    if (std::ranges::count(sorted_.methods, method.name(), &RunScores::Method::name) > 0) {
      return Invalid("two methods are called ", method.name());
    }
    if (method.runs().empty()) return Invalid(method.name(), " has no runs");
    sorted_.methods.push_back({.name = method.name()});
    for (const v1::MethodRuns::Run& run : method.runs()) {
      XW_RETURN_IF_ERROR(CheckName(run.source()));
      XW_RETURN_IF_ERROR(Within(run.source(), AddRun(run.report(), run.source())));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<RunScores> Finish() {
    for (RunScores::Method& method : sorted_.methods) {
      if (method.by_trained_steps.size() > 1 && method.by_trained_steps.contains(std::nullopt)) {
        return Invalid("only some runs of ", method.name,
                       " say how many steps they were trained for");
      }
      for (auto& [steps, matrix] : method.by_trained_steps) {
        const std::string when =
            steps ? " after " + Grouped(static_cast<double>(*steps)) + " steps" : "";
        XW_RETURN_IF_ERROR(Complete(method.name + when, matrix));
      }
    }
    return sorted_;
  }

 private:
  absl::Status AddRun(const v1::Report& report, const std::string& source) {
    XW_RETURN_IF_ERROR(CheckRange("the number of agents", report.agents_size(), 1, kMaxAgents));
    XW_RETURN_IF_ERROR(CheckRange("trained_steps", report.trained_steps(), 0, kMaxTrainedSteps));
    XW_ASSIGN_OR_RETURN(const size_t task, TaskOf(report));
    const auto steps =
        report.has_trained_steps() ? std::optional(report.trained_steps()) : std::nullopt;
    Matrix& matrix = sorted_.methods.back().by_trained_steps[steps];
    matrix.resize(std::max(matrix.size(), task + 1));
    for (const v1::AgentSummary& agent : report.agents()) {
      if (report.agents_size() > 1 && IsBuiltInAgent(agent.name())) {
        return Invalid("each of its agents would count as a training run, but ", agent.name(),
                       " is built in; evaluate that apart");
      }
      XW_RETURN_IF_ERROR(CheckRange("a mean score", agent.score().mean(), 0, 1e12));
      // Copies are found too, since agents that differ do not have the same mean.
      const auto [first, is_new] =
          sources_.emplace(std::tuple{task, steps, agent.name(), agent.score().mean()}, source);
      if (!is_new) return Invalid("this run is given twice: it is the same as ", first->second);
      if (sources_.size() > kMaxRunScores) {
        return Invalid("there are more than ", kMaxRunScores, " scores");
      }
      matrix[task].push_back(agent.score().mean());
    }
    return absl::OkStatus();
  }

  absl::StatusOr<size_t> TaskOf(const v1::Report& report) {
    XW_ASSIGN_OR_RETURN(const Config config, Resolve(report.config()));
    const auto [task, is_new] = tasks_.emplace(WorldOf(config).SerializeAsString(), tasks_.size());
    if (!is_new) return task->second;
    std::string name = ConfigName(report);
    XW_RETURN_IF_ERROR(CheckName(name));
    if (std::ranges::count(sorted_.tasks, name) > 0) {
      absl::StrAppend(&name, " (task ", tasks_.size(), ", another config)");
    }
    sorted_.tasks.push_back(name);
    return task->second;
  }

  absl::Status Complete(const std::string& whose, Matrix& matrix) const {
    const std::vector<std::string>& tasks = sorted_.tasks;
    matrix.resize(tasks.size());
    for (size_t task = 0; task < tasks.size(); ++task) {
      if (matrix[task].empty()) {
        return Invalid("the tasks differ: ", whose, " has no run on ", tasks[task]);
      }
      if (matrix[task].size() != matrix[0].size()) {
        return Invalid(whose, " has ", matrix[0].size(), " runs on ", tasks[0], ", but ",
                       matrix[task].size(), " on ", tasks[task]);
      }
      std::ranges::sort(matrix[task]);
    }
    return absl::OkStatus();
  }

  RunScores sorted_;
  std::map<std::string, size_t> tasks_;  // By config.
  std::map<std::tuple<size_t, std::optional<int64_t>, std::string, double>, std::string> sources_;
};

}  // namespace

absl::StatusOr<RunScores> SortRuns(
    const google::protobuf::RepeatedPtrField<v1::MethodRuns>& methods) {
  XW_RETURN_IF_ERROR(CheckRange("the number of methods", methods.size(), 1, kMaxMethods));
  Sorter sorter;
  for (const v1::MethodRuns& method : methods) XW_RETURN_IF_ERROR(sorter.Add(method));
  return sorter.Finish();
}

}  // namespace xworld
