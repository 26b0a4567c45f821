#include "tests/fuzz/training_targets.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/log/check.h"
#include "absl/strings/str_split.h"
#include "agents/weights_file.h"
#include "base/bounded_parse.h"
#include "eval/report/training_report.h"
#include "eval/run/training_folder.h"
#include "rpc/jobs/training_run.h"
#include "train/recipe.h"

namespace xworld {
namespace {

// Larger runs are only planned, since they would slow the search.
constexpr int64_t kMostFuzzedSteps = 1024;
constexpr int64_t kMostFuzzedBytes = 8 << 20;
constexpr auto kNever = TrainingRun::Clock::time_point::max();

Host& TheHost() {
  static Host host({.threads = 1, .max_games = 1024, .max_memory = 256 << 20});
  return host;
}

v1::TrainingJob ShortJob() {
  v1::TrainingJob job;
  job.set_checkpoints(1);
  job.add_worlds();
  for (const char* setting :
       {"learner.num_envs=64", "learner.horizon=2", "learner.hidden=4", "max_frames=8"}) {
    job.add_settings(setting);
  }
  return job;
}

PlannedTraining PlanToResume() {
  v1::TrainingJob job = ShortJob();
  job.set_steps("256");
  job.set_out("run");
  job.add_settings("cost.time=1");
  job.add_settings("learner.cost_limit=4");
  job.add_opponents()->set_name(kSelf);
  job.mutable_opponents(0)->mutable_agent()->set_name(kSelf);
  return *PlanTraining(job, TheHost());
}

v1::TrainingState FirstSavedState(const PlannedTraining& planned) {
  TrainingRun run(planned, 0, TheHost());
  CHECK_OK(run.Start({}));
  CHECK_OK(run.Advance(kNever, TheHost().pool));
  const std::vector<Document::File> files = run.TakeFiles();
  const auto file = std::ranges::find(files, kResumeFile, &Document::File::name);
  v1::TrainingState state = *ParseTrainingState(file->data);
  CHECK(!state.finished());
  return state;
}

template <typename List>
void Overwrite(List& list, List& first) {
  std::copy_n(first.begin(), std::min(first.size(), list.size()), list.begin());
  first.Clear();
}

}  // namespace

bool TryTraining(std::string_view input) {
  const std::vector<std::string_view> lines = absl::StrSplit(input, '\n');
  if (lines.size() < 2) return false;
  v1::TrainingJob job = ShortJob();
  job.set_steps(lines[0]);
  if (!lines[1].empty()) job.add_sweep(lines[1]);
  for (const std::string_view setting : std::span(lines).subspan(2)) {
    if (!setting.empty()) job.add_settings(setting);
  }
  const absl::StatusOr<PlannedTraining> planned = PlanTraining(job, TheHost());
  if (!planned.ok()) return false;
  const v1::TrainingPlan& plan = planned->plans.runs(0);
  if (plan.steps() * plan.learner().epochs() > kMostFuzzedSteps ||
      Trainer::Bytes(plan) > kMostFuzzedBytes || plan.worlds(0).config().max_frames() > 100) {
    return true;
  }
  TrainingRun run(*planned, 0, TheHost());
  CHECK_OK(run.Start({}));
  CHECK_OK(run.Advance(kNever, TheHost().pool));
  CHECK_OK(ReadWeights(run.result().weights()));
  return true;
}

bool TryResuming(std::string_view input) {
  static const PlannedTraining planned = PlanToResume();
  static const v1::TrainingState kHalfDone = FirstSavedState(planned);
  v1::TrainingState changes;
  if (!ParseBounded(input, 1 << 20, changes).ok()) return false;
  v1::TrainingState state = kHalfDone;
  Overwrite(*state.mutable_learner(), *changes.mutable_learner());
  Overwrite(*state.mutable_games(), *changes.mutable_games());
  Overwrite(*state.mutable_pool(), *changes.mutable_pool());
  Overwrite(*state.mutable_replays(), *changes.mutable_replays());
  state.MergeFrom(changes);
  const absl::StatusOr<v1::TrainingState> read =
      ParseTrainingState(Wrap(kTrainingFormat, state.SerializeAsString()));
  TrainingRun run(planned, 0, TheHost());
  if (!read.ok() || !run.Start(*read).ok() || !run.Advance(kNever, TheHost().pool).ok()) {
    return false;
  }
  TrainingPlots(run.plan(), run.result());
  TrainingSummary(planned.plans, std::span(&run.result(), 1));
  return true;
}

}  // namespace xworld
