#include "rpc/transport/credentials.h"

#include <openssl/pem.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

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

std::string UnusualKey(std::string_view certificate) {
  if (certificate.empty()) return "";
  const std::unique_ptr<BIO, decltype(&BIO_free)> pem(
      BIO_new_mem_buf(certificate.data(), static_cast<int>(certificate.size())), BIO_free);
  const std::unique_ptr<X509, decltype(&X509_free)> first(
      PEM_read_bio_X509(pem.get(), nullptr, nullptr, nullptr), X509_free);
  const EVP_PKEY* key = first != nullptr ? X509_get0_pubkey(first.get()) : nullptr;
  if (key == nullptr || EVP_PKEY_is_a(key, "RSA") != 0) return "";
  std::array<char, 64> curve = {};
  EVP_PKEY_get_group_name(key, curve.data(), curve.size(), nullptr);
  const std::string kind = curve[0] != 0 ? curve.data() : EVP_PKEY_get0_type_name(key);
  return kind == "prime256v1" || kind == "secp384r1" ? "" : kind;
}

}  // namespace xworld
