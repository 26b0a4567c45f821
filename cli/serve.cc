// xworld serve

#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <iostream>
#include <memory>
#include <string>

#include "absl/log/globals.h"
#include "absl/log/log.h"
#include "absl/strings/strip.h"
#include "cli/command.h"
#include "configs/status.h"
#include "rpc/server.h"

namespace xworld::cli {
namespace {

struct Options {
  std::string listen = kDefaultAddress;
  int threads = ServiceOptions().threads;
  int max_games = static_cast<int>(ServiceOptions().max_games);
  double lease = ServiceOptions().lease.count();
  int owner = 0;
};

// Returns on one of `signals`, or when `owner`, if given, is no longer the parent process.
void WaitForStop(const sigset_t& signals, pid_t owner) {
  constexpr timespec kOwnerCheckPeriod = {.tv_sec = 0, .tv_nsec = 200'000'000};
  while (sigtimedwait(&signals, nullptr, owner == 0 ? nullptr : &kOwnerCheckPeriod) < 0) {
    if (owner != 0 && getppid() != owner) return;
  }
}

absl::Status Serve(const Options& options) {
  // Blocked before any thread starts, so that all of them leave these to WaitForStop.
  sigset_t stop_signals;
  sigemptyset(&stop_signals);
  sigaddset(&stop_signals, SIGINT);
  sigaddset(&stop_signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);
  // A log that nobody reads any more must not end the server.
  std::signal(SIGPIPE, SIG_IGN);
  const bool is_private = options.owner != 0;
  if (is_private) {
    sigdelset(&stop_signals, SIGINT);  // An interrupt is meant for the owner's code.
  }

  XW_ASSIGN_OR_RETURN(const Kernels kernels, ChosenKernels());
  XW_ASSIGN_OR_RETURN(
      std::unique_ptr<Server> server,
      Server::Start(options.listen, {.threads = options.threads,
                                     .max_games = options.max_games,
                                     .lease = std::chrono::duration<double>(options.lease)}));
  if (!is_private) absl::SetStderrThreshold(absl::LogSeverity::kInfo);
  LOG(INFO) << "playing on " << options.threads << " threads with " << kernels.name;
  std::cout << "listening on " << server->address() << "\n" << std::flush;

  WaitForStop(stop_signals, options.owner);
  LOG(INFO) << "stopping";
  server.reset();
  // A private server's socket has a folder to itself, which a killed owner cannot remove.
  if (std::string_view socket = options.listen;
      is_private && absl::ConsumePrefix(&socket, "unix:")) {
    rmdir(std::filesystem::path(socket).parent_path().c_str());
  }
  return absl::OkStatus();
}

}  // namespace

Run DefineServe(Flags& flags) {
  const auto options = std::make_shared<Options>();
  flags.Add({"--listen", "HOST:PORT", "Where to listen; port 0 picks one. Or unix:PATH"},
            options->listen);
  flags.Add({"--threads", "N", "Threads that step a batch"}, options->threads, 1, kMaxThreads);
  flags.Add({"--max-games", "N", "The most games in all batches together"}, options->max_games, 1,
            1 << 30);
  flags.Add({"--lease", "SECONDS", "How long a batch outlives its last call or stream"},
            options->lease, 0.01, 1e7);
  flags.Add({"--owner", "PID", ""}, options->owner, 1, INT32_MAX);
  return [options] { return Serve(*options); };
}

}  // namespace xworld::cli
