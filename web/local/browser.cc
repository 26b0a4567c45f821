#include "web/local/browser.h"

#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>

#include "absl/strings/string_view.h"

namespace xworld::web {

absl::Status OpenInBrowser(std::string url) {
  std::string program(absl::NullSafeStringView(std::getenv("BROWSER")));
  if (program.empty()) {
    // Without a display, xdg-open would start a text browser.
    if (std::getenv("DISPLAY") == nullptr && std::getenv("WAYLAND_DISPLAY") == nullptr) {
      return absl::NotFoundError("there is no display");
    }
    program = "xdg-open";
  }
  // The browser may outlive this program, so it gets neither its terminal nor its blocked signals.
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    posix_spawn_file_actions_addopen(&files, stream, "/dev/null", O_RDWR, 0);
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t blocked;
  sigemptyset(&blocked);
  posix_spawnattr_setsigmask(&attributes, &blocked);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
  const std::array<char*, 3> arguments = {program.data(), url.data(), nullptr};
  const int error =
      posix_spawnp(nullptr, program.c_str(), &files, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return absl::ErrnoToStatus(error, "cannot run " + program);
}

}  // namespace xworld::web
