// A training run's learning curve, for spreadsheets and for TensorBoard.

#ifndef XWORLD_EVAL_REPORT_CURVE_FILES_H_
#define XWORLD_EVAL_REPORT_CURVE_FILES_H_

#include <string>

#include "eval/training.pb.h"

namespace xworld {

// A figure that a point lacks has an empty cell.
std::string CurveCsv(const v1::TrainingRun& run);

// Gives an event file of the points from `first` on, of which the last is taken to be reached now.
std::string CurveEvents(const v1::TrainingRun& run, int first);

}  // namespace xworld

#endif  // XWORLD_EVAL_REPORT_CURVE_FILES_H_
