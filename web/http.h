// HTTP, both ways. Only http.cc sees the library, which is slow to compile.

#ifndef XWORLD_WEB_HTTP_H_
#define XWORLD_WEB_HTTP_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "google/protobuf/message.h"
#include "rpc/access/certificate.h"

namespace xworld::web {

struct Request {
  // It is empty if the query has none.
  std::string Parameter(const std::string& name) const;
  absl::StatusOr<int64_t> Number(const std::string& name, int64_t otherwise) const;

  std::string rest;  // This is what the path has for its pattern's group.
  std::multimap<std::string, std::string> query;
  std::string peer;  // This is the sender's IP address.
  std::string token;
  // Reads the body of a POST. Check any token first.
  std::function<absl::StatusOr<std::string>(size_t max_mebibytes)> body;
  std::function<bool()> disconnected;  // Tells whether the sender has closed its connection.
};

struct Reply {
  static Reply Json(const google::protobuf::Message& message, int status = 200);
  static Reply Html(std::string page) { return {.body = std::move(page)}; }

  int status = 200;
  std::string type = "text/html; charset=utf-8";
  std::string body;
  // We did not write it, so it may run no script and load nothing, and is shown at an address
  // without the secret.
  bool foreign = false;
};

// An error becomes its HTTP status, with {"error": CAUSE} below /api/, and plain text elsewhere.
using Handler = std::function<absl::StatusOr<Reply>(const Request&)>;

// Any site in the user's browser can reach loopback, so no audience has another site's pages.
enum class Audience : uint8_t {
  kOwner,        // A request must also have the secret that is in the server's URL.
  kThisMachine,  // A request must name this machine as its host.
  kAnyone,
};

class Server {
 public:
  // Must come before any thread starts, so that all of them leave the signals to Run().
  Server();
  ~Server();

  // The pattern is a regular expression.
  void Get(const std::string& pattern, const Handler& handler);
  void Post(const std::string& path, const Handler& handler);

  // Returns the URL.
  absl::StatusOr<std::string> Listen(const std::string& address, Audience audience,
                                     const KeyPair& tls = {});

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
  std::string url;   // This is the server's, with http or https.
  std::string path;  // It lies below `url`, and has its query.
  std::string token;
  std::string tls_ca;  // A file of certificates to trust, instead of the usual ones.
};

// Refuses to send a token over plain HTTP beyond loopback.
absl::StatusOr<Reply> Post(const Posting& posting, const std::string& body);

}  // namespace xworld::web

#endif  // XWORLD_WEB_HTTP_H_
