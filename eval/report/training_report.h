// The documents of training.

#ifndef XWORLD_EVAL_REPORT_TRAINING_REPORT_H_
#define XWORLD_EVAL_REPORT_TRAINING_REPORT_H_

#include <span>

#include "base/thread_pool.h"
#include "eval/report/document.h"
#include "eval/training.pb.h"

namespace xworld {

// Shows the tables alone, and has no files.
Document TrainingTables(const v1::TrainingPlan& plan, const v1::TrainingRun& run);

// Shows the tables and the learning curves.
Document TrainingPlots(const v1::TrainingPlan& plan, const v1::TrainingRun& run);

// Shows the tables, the curves and pictures of the state's replays, and has the page.
Document TrainingReport(const v1::TrainingPlan& plan, const v1::TrainingState& state,
                        ThreadPool& pool);

// Compares a job's runs, of which there is one for each plan.
Document TrainingSummary(const v1::TrainingPlans& plans, std::span<const v1::TrainingRun> runs);

}  // namespace xworld

#endif  // XWORLD_EVAL_REPORT_TRAINING_REPORT_H_
