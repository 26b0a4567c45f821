#include "rpc/access/token.h"

#include <algorithm>
#include <cstdlib>
#include <regex>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "base/secret.h"
#include "base/status.h"
#include "base/utf8.h"
#include "rpc/access/private_file.h"

namespace xworld {
namespace {

constexpr size_t kMinLength = 16;
constexpr size_t kMaxLength = 4096;
constexpr std::string_view kPinnedPrefix = "xworld1_";

}  // namespace

absl::StatusOr<std::string> ParseToken(std::string_view text) {
  const std::string_view token = absl::StripAsciiWhitespace(text);
  if (token.size() < kMinLength || token.size() > kMaxLength ||
      !std::ranges::all_of(token, [](char letter) { return absl::ascii_isgraph(letter); })) {
    return Invalid("a token is one word of ", kMinLength, " to ", kMaxLength, " ASCII characters");
  }
  // A damaged one must not pass for a plain token, which is sent without a look at the server.
  if (absl::StrContains(token, kPinnedPrefix) && PinOf(token).empty()) {
    return Invalid("the token is cut off or changed; copy it from the server again");
  }
  return std::string(token);
}

absl::StatusOr<std::string> FindToken(const std::string& file, const char* variable) {
  std::string text(absl::NullSafeStringView(std::getenv(variable)));
  if (file.empty() && text.empty()) return "";
  if (!file.empty()) {
    XW_ASSIGN_OR_RETURN(text, ReadSmallText(file));
  }
  XW_ASSIGN_OR_RETURN(std::string token,
                      Within(file.empty() ? variable : file, ParseToken(WithoutBom(text))));
  KeepPrivate(file);
  return token;
}

absl::StatusOr<std::string> FindRankingToken(const std::string& file) {
  XW_ASSIGN_OR_RETURN(std::string token, FindToken(file, "XWORLD_RANKING_TOKEN"));
  if (PinOf(token).empty()) return token;
  return Invalid("this token belongs to an `xworld serve`; a ranking needs one of its own");
}

std::string NewPinnedToken(std::string_view pin) {
  return absl::StrCat(kPinnedPrefix, pin, "_", NewSecret());
}

std::string PinOf(std::string_view token) {
  static const std::regex kPinned(absl::StrCat(kPinnedPrefix, "([0-9a-f]{64})_[0-9a-f]{32}"));
  std::match_results<std::string_view::const_iterator> parts;
  return std::regex_match(token.begin(), token.end(), parts, kPinned) ? parts.str(1) : "";
}

}  // namespace xworld
