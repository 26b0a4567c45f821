// Starts the user's web browser.

#ifndef XWORLD_WEB_LOCAL_BROWSER_H_
#define XWORLD_WEB_LOCAL_BROWSER_H_

#include <string>

#include "absl/status/status.h"

namespace xworld::web {

// Other users can read a command line. So the browser gets a file that leads to the URL, which only
// this user can read, and which lasts as long as this object.
class Browser {
 public:
  Browser() = default;
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;
  ~Browser();

  // Runs the program that BROWSER names, or else xdg-open, and does not wait for it.
  absl::Status Open(const std::string& url);

 private:
  absl::Status WriteRedirect(const std::string& url);

  std::string file_;
};

}  // namespace xworld::web

#endif  // XWORLD_WEB_LOCAL_BROWSER_H_
