// xworld serve

#include <csignal>
#include <iostream>
#include <memory>
#include <string>

#include "absl/log/globals.h"
#include "absl/log/log.h"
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
};

absl::Status Serve(const Options& options) {
  // Blocked before any thread starts, so that all of them leave these to sigwait.
  sigset_t stop_signals;
  sigemptyset(&stop_signals);
  sigaddset(&stop_signals, SIGINT);
  sigaddset(&stop_signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);
  // A log that nobody reads any more must not end the server.
  std::signal(SIGPIPE, SIG_IGN);

  XW_ASSIGN_OR_RETURN(const Kernels kernels, ChosenKernels());
  XW_ASSIGN_OR_RETURN(
      const std::unique_ptr<Server> server,
      Server::Start(options.listen, {.threads = options.threads,
                                     .max_games = options.max_games,
                                     .lease = std::chrono::duration<double>(options.lease)}));
  absl::SetStderrThreshold(absl::LogSeverity::kInfo);
  LOG(INFO) << "playing on " << options.threads << " threads with " << kernels.name;
  std::cout << "listening on " << server->address() << "\n" << std::flush;

  int received = 0;
  sigwait(&stop_signals, &received);
  LOG(INFO) << "stopping";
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
  return [options] { return Serve(*options); };
}

}  // namespace xworld::cli
