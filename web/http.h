// HTTP, both ways. Only http.cc sees the library, which is slow to compile.

#ifndef XWORLD_WEB_HTTP_H_
#define XWORLD_WEB_HTTP_H_

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "google/protobuf/message.h"

namespace xworld::web {

struct Request {
  // Empty if the query has none.
  std::string Parameter(const std::string& name) const;
  absl::StatusOr<int64_t> Number(const std::string& name, int64_t otherwise) const;

  std::string rest;  // What the path has for its pattern's group.
  std::multimap<std::string, std::string> query;
  std::string peer;  // Its IP address.
  std::string token;
  // Reads the body of a POST.
  std::function<absl::StatusOr<std::string>(size_t max_mebibytes)> body;
  std::function<bool()> disconnected;  // Tells whether the sender has closed its connection.
};

struct Reply {
  static Reply Json(const google::protobuf::Message& message, int status = 200);
  static Reply Html(std::string page) { return {.body = std::move(page)}; }

  int status = 200;
  std::string type = "text/html; charset=utf-8";
  std::string body;
  bool foreign = false;  // We did not write it, so it may run no script and load nothing.
};

// An error becomes its HTTP status, with {"error": CAUSE} below /api/, and plain text elsewhere.
using Handler = std::function<absl::StatusOr<Reply>(const Request&)>;

class Server {
 public:
  // Must come before any thread starts, so that all of them leave the signals to Run().
  Server();
  ~Server();

  // The patterns are regular expressions.
  void Get(const std::string& pattern, const Handler& handler);
  void Post(const std::string& pattern, const Handler& handler);

  // Returns the URL. Any site in the user's browser can reach loopback, so a request is refused if
  // another site's page sends it, and unless `any_host` is set, if it names another host.
  absl::StatusOr<std::string> Listen(const std::string& address, bool any_host);

  // Serves until SIGINT, SIGTERM or Stop(), and then waits for the handlers that are at work.
  void Run();
  void Stop();
  bool stopping() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

// Whether only this machine could connect to `address`. Refuses one that cannot be listened on.
absl::StatusOr<bool> IsLoopback(const std::string& address);

std::string EscapeForQuery(std::string_view text);

struct Posting {
  std::string url;   // The server's, http or https.
  std::string path;  // Below that, with its query.
  std::string token;
  std::string tls_ca;  // A file of certificates to trust, instead of the system's.
};

absl::StatusOr<Reply> Post(const Posting& posting, const std::string& body);

}  // namespace xworld::web

#endif  // XWORLD_WEB_HTTP_H_
