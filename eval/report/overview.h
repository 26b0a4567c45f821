// What several runs say together: the points of a sweep, or methods' training runs.

#ifndef XWORLD_EVAL_REPORT_OVERVIEW_H_
#define XWORLD_EVAL_REPORT_OVERVIEW_H_

#include <string>

#include "absl/status/statusor.h"
#include "eval/report.pb.h"

namespace xworld {

struct Overview {
  std::string text;
  v1::Files files;
};

// The reports need no records.
absl::StatusOr<Overview> SweepOverview(
    const google::protobuf::RepeatedPtrField<v1::Report>& reports);

Overview MethodsOverview(const v1::Aggregate& aggregate);

}  // namespace xworld

#endif  // XWORLD_EVAL_REPORT_OVERVIEW_H_
