#include "rpc/transport/credentials.h"

#include <algorithm>
#include <cstdlib>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "base/file.h"
#include "base/status.h"
#include "base/utf8.h"

namespace xworld {
namespace {

constexpr size_t kMinTokenLength = 16;
constexpr size_t kMaxTokenLength = 4096;

absl::StatusOr<std::string> ReadText(const std::string& file) {
  const absl::StatusOr<std::string> text = ReadFile(file, 1);
  XW_RETURN_IF_ERROR(Within(file, text.status()));
  return std::string(WithoutBom(*text));
}

}  // namespace

absl::StatusOr<std::string> FindToken(const std::string& file) {
  std::string token(absl::NullSafeStringView(std::getenv("XWORLD_TOKEN")));
  if (file.empty() && token.empty()) return "";
  if (!file.empty()) {
    XW_ASSIGN_OR_RETURN(token, ReadText(file));
  }
  absl::StripAsciiWhitespace(&token);
  if (token.size() < kMinTokenLength || token.size() > kMaxTokenLength ||
      !std::ranges::all_of(token, [](char letter) { return absl::ascii_isgraph(letter); })) {
    return Invalid(file.empty() ? "XWORLD_TOKEN" : file, ": a token is one word of ",
                   kMinTokenLength, " to ", kMaxTokenLength,
                   " ASCII characters; `openssl rand -hex 32` makes one");
  }
  return token;
}

absl::StatusOr<std::string> ReadPem(const std::string& file, std::string_view kind) {
  XW_ASSIGN_OR_RETURN(std::string text, ReadText(file));
  if (absl::StrContains(text, "ENCRYPTED")) return Invalid(file, " is protected by a passphrase");
  if (absl::StrContains(text, absl::StrCat(kind, "-----"))) return text;
  return Invalid(file, " holds no ", absl::AsciiStrToLower(kind), " in PEM form");
}

}  // namespace xworld
