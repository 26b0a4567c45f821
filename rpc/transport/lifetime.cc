#include "rpc/transport/lifetime.h"

#include <sys/resource.h>
#include <unistd.h>

#include <filesystem>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/log/log.h"
#include "absl/strings/strip.h"

namespace xworld {
namespace {

using Seconds = std::chrono::duration<double>;

// Returns one of `signals`, or 0 once `over` is true.
int Await(const sigset_t& signals, absl::FunctionRef<bool()> over) {
  constexpr timespec kPeriod = {.tv_sec = 0, .tv_nsec = 200'000'000};
  while (!over()) {
    if (const int signal = sigtimedwait(&signals, nullptr, &kPeriod); signal > 0) return signal;
  }
  return 0;
}

void Drain(Server& server, const sigset_t& signals, Seconds patience,
           absl::FunctionRef<bool()> orphaned) {
  server.Drain();
  LOG(INFO) << "draining: " << server.Status().batches() << " batches have " << patience.count()
            << " seconds to close; another signal stops the server at once";
  const auto deadline = std::chrono::steady_clock::now() + patience;
  Await(signals, [&] {
    return orphaned() || server.Status().batches() == 0 ||
           std::chrono::steady_clock::now() >= deadline;
  });
}

}  // namespace

Lifetime::Lifetime(pid_t owner) : owner_(owner) {
  sigemptyset(&stop_signals_);
  sigaddset(&stop_signals_, SIGINT);
  sigaddset(&stop_signals_, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &stop_signals_, nullptr);
  // A log that nobody reads any more must not end the server.
  std::signal(SIGPIPE, SIG_IGN);
  // The usual soft limit of 1,024 open files is below the server's own on connections.
  if (rlimit files = {}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
  if (owner == 0) return;
  // What a terminal or a scheduler sends to a whole job is meant for the owner's code, which may
  // need the server to save its work.
  sigdelset(&stop_signals_, SIGINT);
  for (const int signal : {SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU}) {
    std::signal(signal, SIG_IGN);
  }
}

void Lifetime::Run(std::unique_ptr<Server> server, Seconds drain) const {
  const auto orphaned = [this] { return owner_ != 0 && getppid() != owner_; };
  if (Await(stop_signals_, orphaned) == SIGTERM) Drain(*server, stop_signals_, drain, orphaned);
  const v1::ServerStatus last = server->Status();
  LOG(INFO) << "stopping after " << static_cast<int64_t>(last.steps()) << " steps, with "
            << last.batches() << " batches open";
  const std::string address = server->address();
  server.reset();
  // A private server's socket has a folder to itself, which a killed owner cannot remove.
  if (std::string_view socket = address; owner_ != 0 && absl::ConsumePrefix(&socket, "unix:")) {
    rmdir(std::filesystem::path(socket).parent_path().c_str());
  }
}

}  // namespace xworld
