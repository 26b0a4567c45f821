// Matchers for absl::Status and absl::StatusOr.

#ifndef XWORLD_BASE_STATUS_TESTING_H_
#define XWORLD_BASE_STATUS_TESTING_H_

#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "gmock/gmock.h"

namespace xworld {

inline absl::Status StatusOf(const absl::Status& status) { return status; }

template <typename T>
absl::Status StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

MATCHER(IsOk, "") {
  *result_listener << StatusOf(arg);
  return StatusOf(arg).ok();
}

// An error whose code or message holds `text`.
MATCHER_P(Refused, text, "") {
  *result_listener << StatusOf(arg);
  return !StatusOf(arg).ok() && absl::StrContains(StatusOf(arg).ToString(), text);
}

}  // namespace xworld

#endif  // XWORLD_BASE_STATUS_TESTING_H_
