// Making and passing on the errors that outside input causes.

#ifndef XWORLD_BASE_STATUS_H_
#define XWORLD_BASE_STATUS_H_

#include <string_view>
#include <type_traits>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"

namespace xworld {

template <typename... Parts>
absl::Status Invalid(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

// Puts "context: " in front of an error's message.
inline absl::Status Within(std::string_view context, const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), absl::StrCat(context, ": ", status.message())};
}

template <typename T>
absl::StatusOr<T> Within(std::string_view context, absl::StatusOr<T> result) {
  if (result.ok()) return result;
  return Within(context, result.status());
}

// Refuses a value outside [low, high], and NaN.
template <typename T>
absl::Status CheckRange(std::string_view name, T value, std::type_identity_t<T> low,
                        std::type_identity_t<T> high) {
  if (value >= low && value <= high) return absl::OkStatus();
  return Invalid(name, " must be between ", low, " and ", high, ", but is ", value);
}

}  // namespace xworld

#define XW_RETURN_IF_ERROR(expression)                                            \
  do {                                                                            \
    if (absl::Status xw_status = (expression); !xw_status.ok()) return xw_status; \
  } while (false)

#define XW_CONCAT_INNER(a, b) a##b
#define XW_CONCAT(a, b) XW_CONCAT_INNER(a, b)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations.
#define XW_ASSIGN_OR_RETURN_INNER(result, target, expression) \
  auto result = (expression);                                 \
  if (!result.ok()) return result.status();                   \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)

#define XW_ASSIGN_OR_RETURN(target, expression) \
  XW_ASSIGN_OR_RETURN_INNER(XW_CONCAT(xw_result_, __LINE__), target, expression)

#endif  // XWORLD_BASE_STATUS_H_
