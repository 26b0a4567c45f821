#include "web/local/browser.h"

#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <string_view>

#include "absl/strings/str_replace.h"
#include "absl/strings/string_view.h"
#include "base/status.h"
#include "web/http.h"

namespace xworld::web {

Browser::~Browser() { unlink(file_.c_str()); }

absl::Status Browser::WriteRedirect(const std::string& url) {
  constexpr std::string_view kExtension = ".html";
  std::error_code error;
  const std::filesystem::path folder = std::filesystem::temp_directory_path(error);
  if (error) return absl::ErrnoToStatus(error.value(), "there is no temporary folder");
  file_ = std::filesystem::absolute(folder / absl::StrCat("xworld-XXXXXX", kExtension));
  const int file = mkostemps(file_.data(), kExtension.size(), O_CLOEXEC);
  const std::string page =
      absl::StrCat("<!doctype html><meta http-equiv='refresh' content='0;url=", url, "'>\n");
  const bool written = file >= 0 && write(file, page.data(), page.size()) == std::ssize(page);
  absl::Status status = absl::ErrnoToStatus(written ? 0 : errno, "cannot write " + file_);
  close(file);
  return status;
}

absl::Status Browser::Open(const std::string& url) {
  std::string program(absl::NullSafeStringView(std::getenv("BROWSER")));
  if (program.empty()) {
    // Without a display, xdg-open would start a text browser.
    if (std::getenv("DISPLAY") == nullptr && std::getenv("WAYLAND_DISPLAY") == nullptr) {
      return absl::NotFoundError("there is no display");
    }
    program = "xdg-open";
  }
  XW_RETURN_IF_ERROR(WriteRedirect(url));
  std::string file_url = "file://" + absl::StrReplaceAll(EscapeForQuery(file_), {{"%2F", "/"}});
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
  const std::array<char*, 3> arguments = {program.data(), file_url.data(), nullptr};
  const int error =
      posix_spawnp(nullptr, program.c_str(), &files, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return absl::ErrnoToStatus(error, "cannot run " + program);
}

}  // namespace xworld::web
