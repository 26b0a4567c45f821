// The document of each kind of result. docs/formats.md lists their files.

#ifndef XWORLD_EVAL_REPORT_REPORTS_H_
#define XWORLD_EVAL_REPORT_REPORTS_H_

#include <span>
#include <string>

#include "eval/report/document.h"
#include "eval/report/pictures.h"
#include "eval/run/checks.h"
#include "eval/run/metrics.h"
#include "eval/tournament.pb.h"

namespace xworld {

// Shows the tables alone, and has no files.
Document EvaluationTables(const v1::Report& report);

// Shows the tables and the plots, which need the records.
Document EvaluationPlots(const v1::Report& report);

// Shows the tables, the plots and the episodes that `pictures` has, and has the files.
Document EvaluationReport(const v1::Report& report, const EpisodePictures& pictures);
std::string EpisodesCsv(const v1::Report& report);

Document ComparisonReport(const v1::Comparisons& comparisons, const Metric& metric);

// Sets the first agent's results on each of a suite's presets side by side. It has no files.
Document SuiteReport(std::span<const v1::Report> reports);

// These two take a report for each point or scenario, which needs no records.
Document SweepReport(std::span<const v1::Report> reports);
Document ScenariosReport(std::span<const v1::Report> reports);

Document AggregateReport(const v1::Aggregate& aggregate, const Metric& metric = Metrics()[0]);

// `standings` are those of the `races` that were played for `plan`.
Document TournamentReport(const v1::Standings& standings, const v1::Plan& plan,
                          const Records& races);
std::string RacesCsv(const v1::Plan& plan, const Records& races);

}  // namespace xworld

#endif  // XWORLD_EVAL_REPORT_REPORTS_H_
