#include "agents/onnx/worker.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "agents/onnx/model.h"
#include "agents/onnx/probe.h"
#include "base/socket.h"
#include "base/status.h"
#include "base/thread_pool.h"

namespace xworld::onnx {
namespace {

constexpr int kSecondsToLoad = 30;
constexpr size_t kMaxErrorBytes = 1500;
constexpr int kOutOfMemory = 3;  // An exit status.
constexpr int kSocket = STDIN_FILENO;

bool Send(int socket, const google::protobuf::Message& message) {
  const uint64_t size = message.ByteSizeLong();
  std::string bytes(reinterpret_cast<const char*>(&size), sizeof(size));
  return message.AppendToString(&bytes) && SendAll(socket, bytes);
}

bool Receive(int socket, google::protobuf::Message& message, size_t max_bytes = SIZE_MAX) {
  uint64_t size = 0;
  if (!ReceiveAll(socket, {reinterpret_cast<char*>(&size), sizeof(size)})) return false;
  std::string bytes(std::min(size, max_bytes), '\0');
  return size <= max_bytes && ReceiveAll(socket, bytes) && message.ParseFromString(bytes);
}

void Limit(int resource, rlim_t most) {
  rlimit limit = {};
  getrlimit(resource, &limit);
  limit.rlim_cur = limit.rlim_max = std::min(limit.rlim_cur, most);
  setrlimit(resource, &limit);
}

void Answer(const absl::Status& status, Reply& reply) {
  // The runtime turns some failures to allocate into errors, which say little.
  if (absl::StrContains(status.message(), "bad_alloc")) _exit(kOutOfMemory);
  alarm(0);
  reply.set_code(status.raw_code());
  reply.set_error(status.message().substr(0, kMaxErrorBytes));
  if (!Send(kSocket, reply) || !status.ok()) _exit(0);
}

absl::StatusOr<Binding> Prepare(const Load& load) {
  XW_RETURN_IF_ERROR(LoadRuntime().status());
  Limit(RLIMIT_CORE, 0);
  Limit(RLIMIT_DATA, load.max_bytes());
  // No new descriptor can be had. The three that it has are its socket and /dev/null.
  std::vector<int> inherited;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored)) {
    inherited.push_back(std::stoi(entry.path().filename()));
  }
  for (const int descriptor : inherited) {
    if (descriptor > STDERR_FILENO) close(descriptor);
  }
  Limit(RLIMIT_NOFILE, STDERR_FILENO + 1);
  XW_RETURN_IF_ERROR(CheckHoldsItsData(load.model()));
  const Influences influences = FindInfluences(load.model());
  XW_ASSIGN_OR_RETURN(const Session session, Session::Open(load.model()));
  return Probe(session, influences, load.spec());
}

absl::Status RunAll(const Binding& binding, const Run& run, ThreadPool& pool, Reply& reply) {
  std::string& outputs = *reply.mutable_outputs();
  std::string& memory = *reply.mutable_memory();
  outputs.resize(sizeof(float) * run.rows() * binding.signature().outputs());
  memory.resize(run.memory().size());
  std::mutex mutex;
  absl::Status first_failure;
  pool.For(run.rows(), binding.piece_games(), [&](int begin, int end) {
    for (int first = begin; first < end; first += binding.piece_games()) {
      const absl::Status status = binding.RunPiece(run, first, outputs.data(), memory.data());
      const std::scoped_lock lock(mutex);
      first_failure.Update(status);
    }
  });
  return first_failure;
}

// A worker gets only what leads to the runtime, since the server's other variables hold secrets.
std::vector<std::string> WorkersEnvironment() {
  std::vector<std::string> variables = {"ORT_DISABLE_TELEMETRY=1"};
  for (const char* name : {"XWORLD_ONNXRUNTIME", "LD_LIBRARY_PATH"}) {
    if (const char* value = std::getenv(name)) variables.push_back(absl::StrCat(name, "=", value));
  }
  return variables;
}

}  // namespace

void Work() {
  std::set_new_handler([] { _exit(kOutOfMemory); });
  Load load;
  if (!Receive(kSocket, load)) _exit(0);
  alarm(kSecondsToLoad);
  ThreadPool pool(load.threads());
  const absl::StatusOr<Binding> binding = Prepare(load);
  std::string().swap(*load.mutable_model());
  Reply reply;
  if (binding.ok()) *reply.mutable_signature() = binding->signature();
  Answer(binding.status(), reply);
  for (Run run; Receive(kSocket, run);) Answer(RunAll(*binding, run, pool, reply), reply);
  _exit(0);
}

absl::StatusOr<std::unique_ptr<Worker>> Worker::Start(const Load& load) {
  const auto failure = [](int error) {
    return absl::ResourceExhaustedError(
        absl::StrCat("cannot start a process for the model: ", std::strerror(error)));
  };
  std::unique_ptr<Worker> worker(new Worker);
  std::array<int, 2> ends;
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return failure(errno);
  worker->socket_ = ends[0];
  constexpr timeval kBetweenChecks = {.tv_usec = 100'000};
  for (const int way : {SO_SNDTIMEO, SO_RCVTIMEO}) {
    setsockopt(ends[0], SOL_SOCKET, way, &kBetweenChecks, sizeof(kBetweenChecks));
  }
  worker->max_bytes_ = load.max_bytes();
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, ends[1], kSocket);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  // In a group of its own it does not get the terminal's Ctrl-C, and so serves a draining server.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGALRM);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  std::string name = "xworld";
  std::string argument(kWorkerArgument);
  const std::array<char*, 3> arguments = {name.data(), argument.data(), nullptr};
  std::vector<std::string> variables = WorkersEnvironment();
  std::vector<char*> environment(variables.size() + 1);
  std::ranges::transform(variables, environment.begin(), [](auto& each) { return each.data(); });
  const int error = posix_spawn(&worker->process_, "/proc/self/exe", &files, &attributes,
                                arguments.data(), environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  close(ends[1]);
  if (error != 0) return failure(error);
  XW_ASSIGN_OR_RETURN(const Reply reply, worker->Exchange(load, 0));
  worker->signature_ = reply.signature();
  return worker;
}

Worker::~Worker() {
  if (socket_ >= 0) close(socket_);
  if (process_ <= 0) return;
  kill(process_, SIGKILL);
  waitpid(process_, nullptr, 0);
}

absl::StatusOr<Reply> Worker::Call(const Run& run) {
  const size_t bytes = sizeof(float) * run.rows() * signature_.outputs();
  XW_ASSIGN_OR_RETURN(Reply reply, Exchange(run, bytes + run.memory().size()));
  if (reply.outputs().size() != bytes || reply.memory().size() != run.memory().size()) {
    return Invalid("the model's process gave a reply of the wrong size");
  }
  return reply;
}

absl::StatusOr<Reply> Worker::Exchange(const google::protobuf::Message& request,
                                       size_t max_reply_bytes) {
  Reply reply;
  if (Send(socket_, request) && Receive(socket_, reply, max_reply_bytes + 2 * kMaxErrorBytes)) {
    if (reply.code() == 0) return reply;
    return absl::Status(static_cast<absl::StatusCode>(reply.code()), reply.error());
  }
  int end = 0;
  kill(process_, SIGKILL);  // If it has hung up by ending, this changes nothing.
  waitpid(std::exchange(process_, 0), &end, 0);
  if (WIFSIGNALED(end) && WTERMSIG(end) == SIGALRM) {
    return Invalid("the model did not finish in time: it has ", kSecondsToLoad, " s to load, and ",
                   kSecondsPerRun, " s for each step of a few games");
  }
  if (WIFEXITED(end) && WEXITSTATUS(end) == kOutOfMemory) {
    return Invalid("the model needs more than its ", max_bytes_ >> 20, " MiB of memory");
  }
  return Invalid("the model's process ended",
                 WIFSIGNALED(end) ? absl::StrCat(" with signal ", WTERMSIG(end)) : "");
}

}  // namespace xworld::onnx
