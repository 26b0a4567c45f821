#include "web/http.h"

#include <atomic>
#include <csignal>
#include <regex>
#include <set>
#include <thread>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/address.h"
#include "base/json.h"
#include "base/secret.h"
#include "base/status.h"
#include "base/utf8.h"
#include "web/anonymous_connections.h"
#include "web/client_settings.h"
#include "web/ranking.pb.h"

#define CPPHTTPLIB_OPENSSL_SUPPORT
#define CPPHTTPLIB_LISTEN_BACKLOG 128
#define CPPHTTPLIB_HEADER_MAX_COUNT 48
// Over TLS, the client would wait a minute for a server that never says "100 Continue".
#define CPPHTTPLIB_EXPECT_100_THRESHOLD 0
#include "httplib.h"

namespace xworld::web {
namespace {

constexpr size_t kMaxBodyBytes = size_t{257} << 20;  // Each handler has a lower limit of its own.
constexpr int kPatienceSeconds = 60;
constexpr size_t kMaxAnswerBytes = 1 << 20;
constexpr size_t kThreads = AnonymousConnections::kMost + 16;
constexpr size_t kStackBytes = 2 << 20;  // Threads get as much under `ulimit -s unlimited`.
constexpr size_t kMaxWaitingConnections = 512;

int HttpStatus(const absl::Status& status) {
  switch (status.code()) {
    case absl::StatusCode::kInvalidArgument:
      return 400;
    case absl::StatusCode::kUnauthenticated:
      return 401;
    case absl::StatusCode::kPermissionDenied:
      return 403;
    case absl::StatusCode::kNotFound:
      return 404;
    case absl::StatusCode::kOutOfRange:
      return 413;
    case absl::StatusCode::kResourceExhausted:
      return 429;
    case absl::StatusCode::kUnavailable:
      return 503;
    default:
      return 500;
  }
}

Reply Refusal(const httplib::Request& request, int status, std::string_view cause) {
  if (!request.path.starts_with("/api/")) {
    return {.status = status, .type = "text/plain; charset=utf-8", .body = AsUtf8(cause) + "\n"};
  }
  ranking::Refusal refusal;
  refusal.set_error(AsUtf8(cause));
  return Reply::Json(refusal, status);
}

void Send(const httplib::Request& request, absl::StatusOr<Reply> reply, httplib::Response& out) {
  if (!reply.ok()) reply = Refusal(request, HttpStatus(reply.status()), reply.status().message());
  out.status = reply->status;
  out.set_header("Content-Security-Policy",
                 reply->foreign
                     ? "sandbox; default-src 'none'; img-src data:; style-src 'unsafe-inline'"
                     : "frame-ancestors 'none'");
  out.set_content(std::move(reply->body), reply->type);
}

Request ToRequest(const httplib::Request& in) {
  return {.rest = in.matches.size() > 1 ? in.matches.str(1) : "",
          .query = {in.params.begin(), in.params.end()},
          .peer = in.remote_addr,
          .token = std::string(absl::StripPrefix(in.get_header_value("Authorization"), "Bearer ")),
          .disconnected = in.is_connection_closed};
}

absl::Status CheckSender(const httplib::Request& request, Audience audience) {
  // A forwarded port may have any number.
  static const std::regex kThisMachine(R"((localhost|127(\.\d{1,3}){3}|\[::1\])(:\d{1,5})?)",
                                       std::regex::icase);
  const std::string host = request.get_header_value("Host");
  if (audience != Audience::kAnyone && !std::regex_match(host, kThisMachine)) {
    return absl::PermissionDeniedError("this server answers only to localhost and its addresses");
  }
  const std::string origin = request.get_header_value("Origin");
  if (origin.empty() || origin == "http://" + host || origin == "https://" + host) {
    return absl::OkStatus();
  }
  return absl::PermissionDeniedError("this server answers no page of another site");
}

// Returns the request's path and query, without a secret or a pass.
std::string BareAddress(const httplib::Request& in) {
  httplib::Params query = in.params;
  query.erase("secret");
  query.erase("pass");
  return httplib::encode_uri(in.path) + "?" + httplib::detail::params_to_query_str(query);
}

// The library's servers give no hold on a connection before its first request is whole.
class CountingServer final : public httplib::Server {
 public:
  AnonymousConnections anonymous;
  std::shared_ptr<SSL_CTX> tls;  // It is null for plain HTTP.

 private:
  bool process_and_close_socket(int socket) override {
    anonymous.Add(socket);
    std::string peer;
    int port = 0;
    httplib::detail::get_remote_ip_and_port(socket, peer, port);
    const auto answer = [&](httplib::Stream& stream, bool last, bool& closed) {
      return process_request(stream, peer, port, "", 0, last, closed, nullptr);
    };
    if (tls == nullptr) {
      httplib::detail::process_server_socket(svr_sock_, socket, keep_alive_max_count_,
                                             keep_alive_timeout_sec_, read_timeout_sec_, 0,
                                             write_timeout_sec_, 0, answer);
    } else if (const auto session = httplib::tls::create_session(tls.get(), socket)) {
      if (httplib::tls::accept_nonblocking(session, socket, read_timeout_sec_, 0, nullptr)) {
        httplib::detail::process_server_socket_ssl(
            svr_sock_, session, socket, keep_alive_max_count_, keep_alive_timeout_sec_,
            read_timeout_sec_, 0, write_timeout_sec_, 0, answer);
        httplib::tls::shutdown(session, /*graceful=*/false);
      }
      httplib::tls::free_session(session);
    }
    anonymous.Remove();
    return close(socket) == 0;
  }
};

// All start at once, since the library's pool can fail to grow in a burst. With stacks of the usual
// 8 MiB, they would not fit a modest `ulimit -v`.
httplib::TaskQueue* StartThreads() {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
  return new httplib::ThreadPool(kThreads, kThreads, kMaxWaitingConnections);
}

void UseProxy(const Proxy& proxy, bool https, httplib::Client& client) {
  client.set_proxy(proxy.host, proxy.port);
  const std::pair<std::string, std::string> login =
      absl::StrSplit(proxy.login, absl::MaxSplits(':', 1));
  client.set_proxy_basic_auth(httplib::decode_uri_component(login.first),
                              httplib::decode_uri_component(login.second));
  // The library would also send the proxy's password through the tunnel, with the file.
  client.set_header_writer([https](httplib::Stream& stream, httplib::Headers& headers) {
    if (https && headers.contains("Content-Type")) headers.erase("Proxy-Authorization");
    return httplib::detail::write_headers(stream, headers);
  });
}

absl::Status UseAuthorities(const std::string& file, httplib::Client& client) {
  XW_ASSIGN_OR_RETURN(const Authorities trusted, FindAuthorities(file));
  client.set_ca_cert_path(trusted.file, trusted.folders);
  if (!trusted.folders.empty()) {  // The library leaves the folders out if there is a file.
    SSL_CTX_load_verify_dir(static_cast<SSL_CTX*>(client.tls_context()), trusted.folders.c_str());
  }
  return absl::OkStatus();
}

}  // namespace

std::string Request::Parameter(const std::string& name) const {
  const auto found = query.find(name);
  return found == query.end() ? "" : found->second;
}

absl::StatusOr<int64_t> Request::Number(const std::string& name, int64_t otherwise) const {
  const std::string text = Parameter(name);
  int64_t number = otherwise;
  if (text.empty() || (absl::SimpleAtoi(text, &number) && number >= 0)) return number;
  return Invalid(name, " must be a whole number from 0, but is ", text);
}

Reply Reply::Json(const google::protobuf::Message& message, int status) {
  return {.status = status, .type = "application/json", .body = ToJson(message)};
}

struct Server::Parts {
  // A pass takes the secret's place for one address, and opens no other.
  std::string PassFor(const httplib::Request& in) const {
    return absl::BytesToHexString(Sha256(BareAddress(in) + secret));
  }

  // Runs before any of the body is read. The library would hold a body that no handler takes.
  absl::Status Admit(const httplib::Request& in, Audience audience) {
    XW_RETURN_IF_ERROR(CheckSender(in, audience));
    if (audience == Audience::kOwner) {
      if (!SameSecret(in.get_param_value("secret"), secret) &&
          !SameSecret(in.get_param_value("pass"), PassFor(in))) {
        return absl::PermissionDeniedError("use the whole address that the command has printed");
      }
      server.anonymous.Remove();
    }
    if (!httplib::detail::expect_content(in)) return absl::OkStatus();
    if (in.method == "POST" && post_paths.contains(in.path)) return absl::OkStatus();
    return absl::NotFoundError("nothing here takes a request with a body");
  }

  CountingServer server;
  const std::string secret = NewSecret();
  std::set<std::string> post_paths;
  sigset_t stop_signals;
  pthread_t owner = pthread_self();
  std::atomic<bool> stopping = false;
};

Server::Server() : parts_(std::make_unique<Parts>()) {
  sigemptyset(&parts_->stop_signals);
  sigaddset(&parts_->stop_signals, SIGINT);
  sigaddset(&parts_->stop_signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &parts_->stop_signals, nullptr);
  // Threads that began earlier have not blocked them, so they pass them on.
  static std::atomic<pthread_t> owner;
  owner = parts_->owner;
  for (const int stop : {SIGINT, SIGTERM}) {
    std::signal(stop, [](int signal) { pthread_kill(owner, signal); });
  }

  httplib::Server& server = parts_->server;
  server.new_task_queue = StartThreads;
  server.set_payload_max_length(kMaxBodyBytes);
  server.set_tcp_nodelay(true);
  // By default a second server could share the port.
  server.set_socket_options(
      [](int socket) { httplib::set_socket_opt(socket, SOL_SOCKET, SO_REUSEADDR, 1); });
  server.set_default_headers({{"X-Content-Type-Options", "nosniff"},
                              {"Cross-Origin-Resource-Policy", "same-origin"},
                              {"Referrer-Policy", "strict-origin"},
                              {"Cache-Control", "no-store"}});
  server.set_error_handler([](const httplib::Request& request, httplib::Response& out) {
    if (!out.body.empty()) return;
    Send(request, Refusal(request, out.status, httplib::status_message(out.status)), out);
  });
}

Server::~Server() = default;

void Server::Get(const std::string& pattern, const Handler& handler) {
  parts_->server.Get(pattern, [this, handler](const httplib::Request& in, httplib::Response& out) {
    absl::StatusOr<Reply> reply = handler(ToRequest(in));
    if (reply.ok() && reply->foreign && in.has_param("secret")) {
      out.set_header("Location", absl::StrCat(BareAddress(in), "&pass=", parts_->PassFor(in)));
      reply = Reply{.status = 303, .foreign = true};
    }
    Send(in, std::move(reply), out);
  });
}

void Server::Post(const std::string& path, const Handler& handler) {
  parts_->post_paths.insert(path);
  // With a reader the library takes no body for a form, which curl says that each one is.
  parts_->server.Post(path, [this, handler](const httplib::Request& in, httplib::Response& out,
                                            const httplib::ContentReader& read) {
    Request request = ToRequest(in);
    request.body = [&](size_t max_mebibytes) -> absl::StatusOr<std::string> {
      if (in.is_multipart_form_data()) return Invalid("the body must be the file, not a form");
      parts_->server.anonymous.Remove();
      std::string body;
      bool fits = in.get_header_value_u64("Content-Length") <= max_mebibytes << 20;
      // The rest is read too, or the sender might never see the answer.
      const bool whole = read([&](const char* bytes, size_t size) {
        fits &= body.size() + size <= max_mebibytes << 20;
        if (fits) body.append(bytes, size);
        return true;
      });
      if (fits && whole) return body;
      if (fits) return Invalid("the body is cut off");
      return absl::OutOfRangeError(
          absl::StrCat("the file is over the ", max_mebibytes, " MiB limit"));
    };
    Send(in, handler(request), out);
  });
}

absl::StatusOr<bool> IsLoopback(const std::string& address) {
  const absl::StatusOr<Reach> reach =
      address.starts_with("unix:") ? Invalid("it must be HOST:PORT") : CheckCanListen(address);
  XW_RETURN_IF_ERROR(Within("cannot listen on " + address, reach.status()));
  return *reach == Reach::kThisMachine;
}

absl::StatusOr<std::string> Server::Listen(const std::string& address, Audience audience,
                                           const KeyPair& tls) {
  XW_RETURN_IF_ERROR(IsLoopback(address).status());
  CountingServer& server = parts_->server;
  if (!tls.key.empty()) {
    XW_ASSIGN_OR_RETURN(server.tls, NewServerContext(tls));
  }
  server.set_pre_routing_handler([=, this](const httplib::Request& in, httplib::Response& out) {
    const absl::Status allowed = parts_->Admit(in, audience);
    if (allowed.ok()) return httplib::Server::HandlerResponse::Unhandled;
    Send(in, allowed, out);
    return httplib::Server::HandlerResponse::Handled;
  });
  const std::string name = address.substr(0, address.rfind(':'));
  const std::string host(absl::StripSuffix(absl::StripPrefix(name, "["), "]"));
  int port = std::stoi(address.substr(name.size() + 1));
  if (port == 0) {
    port = server.bind_to_any_port(host);
  } else if (!server.bind_to_port(host, port)) {
    port = -1;
  }
  if (port < 0) return absl::ErrnoToStatus(errno, "cannot listen on " + address);
  return absl::StrCat(server.tls != nullptr ? "https://" : "http://", name, ":", port,
                      audience == Audience::kOwner ? "/?secret=" + parts_->secret : "");
}

void Server::Run() {
  const std::jthread listener([this] { parts_->server.listen_after_bind(); });
  parts_->server.wait_until_ready();
  int signal = 0;
  sigwait(&parts_->stop_signals, &signal);
  parts_->stopping = true;
  parts_->server.stop();
}

void Server::Stop() { pthread_kill(parts_->owner, SIGINT); }

bool Server::stopping() const { return parts_->stopping; }

std::string EscapeForQuery(std::string_view text) {
  return httplib::encode_uri_component(std::string(text));
}

absl::StatusOr<Reply> Post(const Posting& posting, const std::string& body) {
  static const std::regex kUrl(R"((https?://([\w.-]+|\[[\da-fA-F:]+\])(?::\d{1,5})?)([\w/.~-]*))");
  std::smatch parts;
  if (posting.url.size() > 2048 || !std::regex_match(posting.url, parts, kUrl)) {
    return Invalid("the URL must be like https://HOST:PORT, but is ", posting.url);
  }
  const std::string host = parts.str(2);
  const bool https = posting.url.starts_with("https:");
  if (!posting.token.empty() && !https && !IsLocal(host)) {
    return Invalid("a token is not sent over plain HTTP beyond loopback; use https:// for ", host);
  }
  std::signal(SIGPIPE, SIG_IGN);
  httplib::Client client(parts.str(1));
  if (!client.is_valid()) return Invalid("the URL's port is out of range: ", posting.url);
  if (https) XW_RETURN_IF_ERROR(UseAuthorities(posting.tls_ca, client));
  XW_ASSIGN_OR_RETURN(const Proxy proxy, FindProxy(https, host, client.port()));
  if (!proxy.host.empty()) UseProxy(proxy, https, client);
  client.set_connection_timeout(10);
  client.set_read_timeout(kPatienceSeconds);
  client.set_write_timeout(kPatienceSeconds);
  client.set_payload_max_length(kMaxAnswerBytes);
  client.set_path_encode(false);
  // The library's own setting for a token would also show it to a proxy.
  httplib::Headers headers;
  if (!posting.token.empty()) headers.emplace("Authorization", "Bearer " + posting.token);
  const httplib::Result result =
      client.Post(absl::StrCat(absl::StripSuffix(parts.str(3), "/"), posting.path), headers, body,
                  "application/octet-stream");
  if (result) return Reply{.status = result->status, .body = result->body};
  return absl::UnavailableError(absl::StrCat(
      "cannot reach ", posting.url, proxy.host.empty() ? "" : " through the proxy " + proxy.host,
      ": ", httplib::to_string(result.error())));
}

}  // namespace xworld::web
