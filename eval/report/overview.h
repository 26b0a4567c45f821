// What several runs say together: the points of a sweep, methods' training runs, or a tournament's
// races.

#ifndef XWORLD_EVAL_REPORT_OVERVIEW_H_
#define XWORLD_EVAL_REPORT_OVERVIEW_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "eval/report.pb.h"
#include "eval/stats/standings.h"

namespace xworld {

struct Overview {
  std::string text;
  v1::Files files;
};

// The reports need no records.
absl::StatusOr<Overview> SweepOverview(
    const google::protobuf::RepeatedPtrField<v1::Report>& reports);

Overview MethodsOverview(const v1::Aggregate& aggregate);

inline constexpr std::string_view kRacesCsvFile = "races.csv";

// `standings` are of the other two. A folder that has the last of the files is complete.
Overview TournamentOverview(const v1::Standings& standings, const v1::Plan& plan,
                            const Records& races);
std::string RacesCsv(const v1::Plan& plan, const Records& races);

}  // namespace xworld

#endif  // XWORLD_EVAL_REPORT_OVERVIEW_H_
