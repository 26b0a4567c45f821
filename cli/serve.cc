// xworld serve

#include <chrono>
#include <memory>
#include <string>

#include "absl/log/globals.h"
#include "absl/log/log.h"
#include "base/address.h"
#include "base/status.h"
#include "base/version.h"
#include "cli/command.h"
#include "cli/output.h"
#include "env/simd/dispatch.h"
#include "rpc/access/identity.h"
#include "rpc/access/token.h"
#include "rpc/transport/lifetime.h"
#include "rpc/transport/server.h"
#include "viewer/html.h"

namespace xworld::cli {
namespace {

using Seconds = std::chrono::duration<double>;

struct Options {
  std::string listen = kDefaultAddress;
  int threads = ServiceOptions().threads;
  int max_games = static_cast<int>(ServiceOptions().max_games);
  int max_batches = static_cast<int>(ServiceOptions().max_batches);
  int max_memory = static_cast<int>(ServiceOptions().max_memory >> 20);
  int max_request = static_cast<int>(ServiceOptions().max_request >> 20);
  int max_streams = AccessOptions().max_streams;
  double lease = ServiceOptions().lease.count();
  double drain = 20;
  std::string identity;
  std::string token_file;
  std::string tls_cert;
  std::string tls_key;
  bool allow_unauthenticated = false;
  bool allow_plaintext = false;
  bool allow_onnx = false;
  // A private server has these from the Python package.
  int owner = 0;
  int shared_memory = -1;
  std::string shortcut;
};

constexpr double kLongestSeconds = 1e7;

absl::StatusOr<std::string> ReplayPage(std::string_view title, std::string file) {
  XW_ASSIGN_OR_RETURN(const std::string player, viewer::ReadPage("player"));
  page::Showing showing;
  XW_RETURN_IF_ERROR(viewer::AddReplay(title, std::move(file), /*player=*/0, showing));
  return viewer::PlayerPage(player, std::move(showing));
}

ServiceOptions ServiceOf(const Options& options) {
  ServiceOptions service = {.threads = options.threads,
                            .max_games = options.max_games,
                            .max_batches = options.max_batches,
                            .max_memory = int64_t{options.max_memory} << 20,
                            .max_request = int64_t{options.max_request} << 20,
                            .lease = Seconds(options.lease),
                            .allow_onnx = options.allow_onnx || options.owner != 0,
                            .shared_memory = options.shared_memory,
                            .replay_page = ReplayPage};
  if (options.owner != 0) {  // It goes with its owner, and its batch not before.
    service.max_request = int64_t{kLargestRequestMebibytes} << 20;
    service.lease = Seconds(kLongestSeconds);
  }
  return service;
}

absl::Status UseIdentity(std::string folder, AccessOptions& access) {
  if (folder.empty()) {
    XW_ASSIGN_OR_RETURN(folder, DefaultIdentityFolder());
  }
  XW_ASSIGN_OR_RETURN(const Identity identity, OpenIdentity(folder));
  access.token = identity.token;
  access.tls = identity.tls;
  LOG(INFO) << "copy " << identity.token_file << " to each client, and give it as --token-file";
  return absl::OkStatus();
}

absl::StatusOr<AccessOptions> AccessOf(const Options& options) {
  AccessOptions access = {.allow_unauthenticated = options.allow_unauthenticated,
                          .allow_plaintext = options.allow_plaintext,
                          .max_streams = options.max_streams};
  if (options.owner != 0) {  // Only its user can reach its sockets.
    access.shortcut = options.shortcut;
    return access;
  }
  XW_ASSIGN_OR_RETURN(const Reach reach,
                      Within("cannot listen on " + options.listen, CheckCanListen(options.listen)));
  XW_ASSIGN_OR_RETURN(access.tls, ReadKeyPair(options.tls_cert, options.tls_key));
  if (options.identity.empty()) {
    XW_ASSIGN_OR_RETURN(access.token, FindToken(options.token_file, kServerTokenVariable));
  }
  const bool has_own_access = !options.token_file.empty() || !options.tls_key.empty() ||
                              options.allow_unauthenticated || options.allow_plaintext;
  // A pinned token is of no use without an identity's certificate.
  const bool asks_for_identity = !options.identity.empty() || !PinOf(access.token).empty();
  if (asks_for_identity && has_own_access) {
    return Invalid(
        "an identity and its token go only with --identity DIR, and not with --token-file, "
        "--tls-cert, --allow-plaintext or --allow-unauthenticated");
  }
  if (asks_for_identity || (reach == Reach::kNetwork && !has_own_access && access.token.empty())) {
    XW_RETURN_IF_ERROR(UseIdentity(options.identity, access));
  }
  return access;
}

absl::Status Serve(const Options& options) {
  const Lifetime lifetime(options.owner);
  const bool is_private = options.owner != 0;
  XW_ASSIGN_OR_RETURN(const Kernels kernels, ChosenKernels());
  if (!is_private) absl::SetStderrThreshold(absl::LogSeverity::kInfo);
  XW_ASSIGN_OR_RETURN(const AccessOptions access, AccessOf(options));
  XW_ASSIGN_OR_RETURN(std::unique_ptr<Server> server,
                      Server::Start(options.listen, ServiceOf(options), access));
  LOG(INFO) << "XWorld " << kVersion << " plays on " << options.threads << " threads with "
            << kernels.name << ", in at most " << options.max_memory << " MiB; clients need "
            << (access.token.empty() ? "no token" : "the token");
  PrintListening(server->address());

  lifetime.Run(std::move(server), Seconds(is_private ? kLongestSeconds : options.drain));
  return absl::OkStatus();
}

}  // namespace

Run DefineServe(Flags& flags) {
  const auto options = std::make_shared<Options>();
  flags.Add({"--listen", "HOST:PORT", "Where to listen; port 0 picks one. Or unix:PATH"},
            options->listen);
  flags.Add({"--threads", "N", "Threads that step a batch"}, options->threads, 1, kMaxThreads);
  flags.Add({"--identity", "DIR",
             "Keeps a key and a token, which give TLS and access. Default beyond loopback: "
             "~/.local/state/xworld/identity"},
            options->identity);
  flags.Add({"--token-file", "FILE", "Holds a token of your own. Default: $XWORLD_TOKEN"},
            options->token_file);
  flags.Add({"--allow-unauthenticated", "", "Listen beyond loopback even without a token"},
            options->allow_unauthenticated);
  flags.Add({"--allow-plaintext", "", "Listen beyond loopback even without TLS"},
            options->allow_plaintext);
  flags.Add({"--allow-onnx", "", "Run the ONNX models that clients send"}, options->allow_onnx);
  flags.Add({"--tls-cert", "FILE", "A certificate chain of your own, as PEM"}, options->tls_cert);
  flags.Add({"--tls-key", "FILE", "Its private key, as PEM"}, options->tls_key);
  flags.Add({"--max-games", "N", "The most games in all batches together"}, options->max_games, 1,
            1 << 30);
  flags.Add({"--max-batches", "N", "The most batches"}, options->max_batches, 1, 1 << 20);
  flags.Add({"--max-memory", "MIB", "The most memory for batches and their calls"},
            options->max_memory, 1, 1 << 30);
  flags.Add({"--max-request", "MIB", "The largest request"}, options->max_request, 1,
            kLargestRequestMebibytes);
  flags.Add({"--max-streams", "N", "The most streams and calls at once"}, options->max_streams, 1,
            1 << 16);
  flags.Add({"--lease", "SECONDS", "How long a batch outlives its last call or stream"},
            options->lease, 0.01, kLongestSeconds);
  flags.Add({"--drain", "SECONDS", "How long batches may go on after SIGTERM"}, options->drain, 0,
            kLongestSeconds);
  flags.Add({"--owner", "PID", ""}, options->owner, 1, INT32_MAX);
  flags.Add({"--shared-memory", "DESCRIPTOR", ""}, options->shared_memory, 0, INT32_MAX);
  flags.Add({"--shortcut", "PATH", ""}, options->shortcut);
  return [options] { return Serve(*options); };
}

}  // namespace xworld::cli
