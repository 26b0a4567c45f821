// The report page's plots, as SVG.

#ifndef XWORLD_EVAL_REPORT_PLOTS_H_
#define XWORLD_EVAL_REPORT_PLOTS_H_

#include <string>

#include "eval/report.pb.h"

namespace xworld {

// For each agent, the share of its episodes that got at least so far.
std::string SurvivalPlot(const v1::Report& report);

// For each agent, a bar divided by how its episodes ended.
std::string EndingsPlot(const v1::Report& report);

}  // namespace xworld

#endif  // XWORLD_EVAL_REPORT_PLOTS_H_
