// The server of `xworld view`.

#ifndef XWORLD_WEB_VIEW_VIEW_H_
#define XWORLD_WEB_VIEW_VIEW_H_

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace xworld::web {

// Tells `ready` its URL, which has a secret, and serves until a signal.
absl::Status ServeView(const std::string& folder, const std::string& address, bool allow_onnx,
                       absl::FunctionRef<void(const std::string&)> ready);

}  // namespace xworld::web

#endif  // XWORLD_WEB_VIEW_VIEW_H_
