// Starts the user's web browser.

#ifndef XWORLD_WEB_LOCAL_BROWSER_H_
#define XWORLD_WEB_LOCAL_BROWSER_H_

#include <string>

#include "absl/status/status.h"

namespace xworld::web {

// Runs the program that BROWSER names, or else xdg-open, and does not wait for it.
absl::Status OpenInBrowser(std::string url);

}  // namespace xworld::web

#endif  // XWORLD_WEB_LOCAL_BROWSER_H_
