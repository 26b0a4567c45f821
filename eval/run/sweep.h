// An evaluation of every combination of some keys' values.

#ifndef XWORLD_EVAL_RUN_SWEEP_H_
#define XWORLD_EVAL_RUN_SWEEP_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "eval/report.pb.h"

namespace xworld {

inline constexpr int kMaxSweptKeys = 4;
inline constexpr int kMaxSweepPoints = 1000;

using SweepPoint = google::protobuf::RepeatedPtrField<v1::Setting>;

inline std::string SettingText(const v1::Setting& setting) {
  return setting.key() + "=" + setting.value();
}

// Returns a name that fits a folder, such as "physics.grip=0.5,weather=rain".
std::string PointName(const SweepPoint& point);

// Says what people call a report's config, or its scenario.
std::string ConfigName(const v1::Report& report);

// Lists every combination, with the last key changing fastest. `sweep` has one text for each key,
// as KEY=VALUE,VALUE..., where a value may be a list in brackets.
absl::StatusOr<std::vector<SweepPoint>> SweepPoints(
    const google::protobuf::RepeatedPtrField<std::string>& sweep);

// Gives a copy of `plan` for each of the SweepPoints().
absl::StatusOr<std::vector<v1::Plan>> SweepPlans(
    const v1::Plan& plan, const google::protobuf::RepeatedPtrField<std::string>& sweep);

}  // namespace xworld

#endif  // XWORLD_EVAL_RUN_SWEEP_H_
