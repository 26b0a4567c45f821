// Serves the player's page to the person who ran the command, for as long as they keep it open.

#ifndef XWORLD_WEB_LOCAL_PAGE_SERVER_H_
#define XWORLD_WEB_LOCAL_PAGE_SERVER_H_

#include <atomic>
#include <functional>
#include <string>

#include "absl/status/status.h"
#include "viewer/page/showing.pb.h"
#include "web/http.h"

namespace xworld::web {

// It listens on loopback, and refuses any request that lacks the secret in its address.
class PageServer {
 public:
  void Post(const std::string& path, const Handler& handler) { server_.Post(path, handler); }

  // Prints the page's address to stderr and opens it in the browser. Returns after Stop(), after a
  // signal, or when the page is closed. `show` is called whenever the page is loaded.
  absl::Status Run(const std::function<page::Showing()>& show);

  void Stop() { server_.Stop(); }

 private:
  void WaitUntilPageCloses(const Request& request);

  Server server_;
  std::atomic<int> open_pages_ = 0;
};

}  // namespace xworld::web

#endif  // XWORLD_WEB_LOCAL_PAGE_SERVER_H_
