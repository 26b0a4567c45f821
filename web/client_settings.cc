#include "web/client_settings.h"

#include <arpa/inet.h>
#include <unistd.h>

#include <cstdlib>
#include <initializer_list>
#include <regex>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/address.h"
#include "base/status.h"
#include "rpc/access/certificate.h"

namespace xworld::web {
namespace {

constexpr size_t kMaxProxyLength = 4096;

std::string FirstVariable(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    const char* value = std::getenv(name);
    if (value != nullptr && *value != '\0') return value;
  }
  return "";
}

// The network is like 10.0.0.0/8.
bool IsInNetwork(const std::string& host, std::string_view network) {
  const std::pair<std::string, std::string> parts = absl::StrSplit(network, '/');
  in_addr address;
  in_addr first;
  uint32_t bits = 0;
  return inet_pton(AF_INET, host.c_str(), &address) == 1 &&
         inet_pton(AF_INET, parts.first.c_str(), &first) == 1 &&
         absl::SimpleAtoi(parts.second, &bits) && bits <= 32 &&
         uint64_t{ntohl(address.s_addr ^ first.s_addr)} >> (32 - bits) == 0;
}

bool NeedsNoProxy(const std::string& host, int port) {
  const std::string list = absl::AsciiStrToLower(FirstVariable({"no_proxy", "NO_PROXY"}));
  for (std::string_view entry : absl::StrSplit(list, absl::ByAnyChar(", "), absl::SkipEmpty())) {
    if (entry == "*" || IsInNetwork(host, entry) || host == absl::StrCat("[", entry, "]")) {
      return true;
    }
    absl::ConsumeSuffix(&entry, absl::StrCat(":", port));
    entry = absl::StripPrefix(absl::StripPrefix(entry, "*"), ".");
    if (host == entry || host.ends_with(absl::StrCat(".", entry))) return true;
  }
  return IsLocal(host);
}

}  // namespace

absl::StatusOr<Proxy> FindProxy(bool https, const std::string& host, int port) {
  const std::string url =
      FirstVariable({https ? "https_proxy" : "http_proxy", https ? "HTTPS_PROXY" : "HTTP_PROXY",
                     "all_proxy", "ALL_PROXY"});
  if (url.empty() || NeedsNoProxy(absl::AsciiStrToLower(host), port)) return Proxy();
  static const std::regex kUrl(
      R"((?:http://)?(?:([^/]*)@)?(?:([\w.-]+)|\[([\da-f:]+)\])(?::(\d{1,5}))?/?)",
      std::regex::icase);
  std::smatch parts;
  if (url.size() > kMaxProxyLength || !std::regex_match(url, parts, kUrl)) {
    return Invalid("the proxy in ", https ? "https_proxy" : "http_proxy",
                   " or all_proxy must be like http://[USER:PASSWORD@]HOST:PORT");
  }
  return Proxy{.host = parts.str(2) + parts.str(3),
               .port = parts[4].matched ? std::stoi(parts.str(4)) : 80,
               .login = parts.str(1)};
}

absl::StatusOr<Authorities> FindAuthorities(const std::string& file) {
  Authorities found = {.file = file.empty() ? FirstVariable({"XWORLD_TLS_CA"}) : file};
  if (found.file.empty()) {
    found = {.file = FirstVariable({"SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE"}),
             .folders = FirstVariable({"SSL_CERT_DIR"})};
  }
  if (!found.file.empty()) XW_RETURN_IF_ERROR(ReadPem(found.file, "CERTIFICATE").status());
  if (!found.file.empty() || !found.folders.empty()) return found;
  // OpenSSL's own default lies in the toolchain that built it, so these are the systems' places.
  for (const char* bundle :
       {"/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (access(bundle, R_OK) == 0) found.file = bundle;
  }
  found.folders = "/etc/ssl/certs";
  return found;
}

}  // namespace xworld::web
