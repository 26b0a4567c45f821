#include "web/local/page_server.h"

#include <unistd.h>

#include <chrono>
#include <csignal>
#include <iostream>
#include <thread>
#include <utility>

#include "base/status.h"
#include "viewer/html.h"
#include "web/local/browser.h"

namespace xworld::web {
namespace {

constexpr std::chrono::milliseconds kCheckPeriod(50);
// A page that comes back within this time was reloaded, and not closed.
constexpr std::chrono::seconds kReloadTime(2);

}  // namespace

// Each page keeps one request waiting, whose connection ends even if the browser crashes.
void PageServer::WaitUntilPageCloses(const Request& request) {
  ++open_pages_;
  while (!server_.stopping() && !request.disconnected()) std::this_thread::sleep_for(kCheckPeriod);
  if (!server_.stopping()) std::this_thread::sleep_for(kReloadTime);
  if (--open_pages_ == 0) Stop();
}

absl::Status PageServer::Run(const std::function<page::Showing()>& show) {
  XW_ASSIGN_OR_RETURN(const std::string player, viewer::ReadPage("player"));
  server_.Get("/", [&](const Request&) {
    page::Showing showing = show();
    showing.set_keeps_server_running(true);
    return Reply::Html(viewer::PlayerPage(player, std::move(showing)));
  });
  Post("/api/wait", [this](const Request& request) {
    WaitUntilPageCloses(request);
    return Reply{};
  });
  XW_ASSIGN_OR_RETURN(const std::string url, server_.Listen("127.0.0.1:0", Audience::kOwner));
  // Closing the terminal stops the server too, so that a drive is saved.
  std::signal(SIGHUP, [](int) { kill(getpid(), SIGTERM); });
  std::cerr << "the page is at " + url + "\n";
  Browser browser;
  if (const absl::Status opened = browser.Open(url); !opened.ok()) {
    std::cerr << "open it in a browser yourself (" << opened.message() << ")\n";
  }
  server_.Run();
  return absl::OkStatus();
}

}  // namespace xworld::web
