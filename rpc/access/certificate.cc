#include "rpc/access/certificate.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <array>

#include "absl/log/check.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "base/status.h"
#include "rpc/access/private_file.h"

namespace xworld {
namespace {

using Buffer = std::unique_ptr<BIO, decltype(&BIO_free)>;
using Certificate = std::unique_ptr<X509, decltype(&X509_free)>;
using Key = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;

Buffer Reading(std::string_view text) {
  return {BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free};
}

// Returns what `write` puts into a buffer.
std::string Written(const auto& write) {
  const Buffer buffer(BIO_new(BIO_s_mem()), BIO_free);
  CHECK_EQ(write(buffer.get()), 1);
  char* bytes = nullptr;
  const size_t size = BIO_get_mem_data(buffer.get(), &bytes);
  return {bytes, size};
}

Certificate NextCertificate(const Buffer& pem) {
  return {PEM_read_bio_X509(pem.get(), nullptr, nullptr, nullptr), X509_free};
}

Key ParseKey(std::string_view pem) {
  char no_passphrase[] = "";  // Otherwise OpenSSL would ask the terminal for one.
  return {PEM_read_bio_PrivateKey(Reading(pem).get(), nullptr, nullptr, no_passphrase),
          EVP_PKEY_free};
}

// Python's gRPC and Chromium verify no other kinds of key.
absl::Status CheckKind(const EVP_PKEY& key) {
  std::array<char, 64> curve = {};
  EVP_PKEY_get_group_name(&key, curve.data(), curve.size(), nullptr);
  const char* nist_name = EC_curve_nid2nist(OBJ_sn2nid(curve.data()));
  std::string kind = curve[0] != 0 ? curve.data() : EVP_PKEY_get0_type_name(&key);
  if (kind == "RSA" || kind == "prime256v1" || kind == "secp384r1") return absl::OkStatus();
  if (nist_name != nullptr) kind = absl::StrCat(nist_name, " (", kind, ")");
  return Invalid("its key is ", kind,
                 ", which not every client can verify; use RSA, or ECDSA on P-256 or P-384");
}

}  // namespace

absl::StatusOr<std::string> ReadPem(const std::string& file, std::string_view kind) {
  XW_ASSIGN_OR_RETURN(std::string text, ReadSmallText(file));
  if (absl::StrContains(text, "ENCRYPTED")) return Invalid(file, " is protected by a passphrase");
  if (absl::StrContains(text, absl::StrCat(kind, "-----"))) return text;
  return Invalid(file, " holds no ", absl::AsciiStrToLower(kind), " in PEM form");
}

absl::StatusOr<KeyPair> ReadKeyPair(const std::string& certificate_file,
                                    const std::string& key_file) {
  KeyPair pair;
  if (certificate_file.empty() && key_file.empty()) return pair;
  if (certificate_file.empty() || key_file.empty()) {
    return Invalid("TLS needs both --tls-cert and --tls-key");
  }
  XW_ASSIGN_OR_RETURN(pair.certificate, ReadPem(certificate_file, "CERTIFICATE"));
  XW_ASSIGN_OR_RETURN(pair.key, ReadPem(key_file, "PRIVATE KEY"));
  XW_RETURN_IF_ERROR(Within(certificate_file, NewServerContext(pair).status()));
  KeepPrivate(key_file);
  return pair;
}

absl::StatusOr<std::shared_ptr<SSL_CTX>> NewServerContext(const KeyPair& pair) {
  const Buffer chain = Reading(pair.certificate);
  const Certificate own = NextCertificate(chain);
  const Key key = ParseKey(pair.key);
  if (own == nullptr || key == nullptr || X509_check_private_key(own.get(), key.get()) != 1) {
    return Invalid("the TLS key and certificate are damaged, or no pair");
  }
  XW_RETURN_IF_ERROR(CheckKind(*key));
  std::shared_ptr<SSL_CTX> context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  SSL_CTX_set_session_cache_mode(context.get(), SSL_SESS_CACHE_OFF);
  if (SSL_CTX_use_cert_and_key(context.get(), own.get(), key.get(), nullptr, 1) != 1) {
    return Invalid("OpenSSL refuses it: ",
                   absl::NullSafeStringView(ERR_reason_error_string(ERR_peek_last_error())));
  }
  while (const Certificate next = NextCertificate(chain)) {
    SSL_CTX_add1_chain_cert(context.get(), next.get());
  }
  ERR_clear_error();  // The chain's end counts as an error.
  return context;
}

std::string NewKey() {
  const Key key(EVP_EC_gen("P-256"), EVP_PKEY_free);
  return Written([&](BIO* pem) {
    return PEM_write_bio_PrivateKey(pem, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
  });
}

absl::StatusOr<std::string> NewCertificate(std::string_view key) {
  const Key parsed = ParseKey(key);
  const Certificate owner(X509_new(), X509_free);
  X509* made = owner.get();
  X509_set_version(made, X509_VERSION_3);
  ASN1_INTEGER_set(X509_get_serialNumber(made), 1);
  ASN1_TIME_set_string_X509(X509_getm_notBefore(made), "19700101000000Z");
  ASN1_TIME_set_string_X509(X509_getm_notAfter(made), "99991231235959Z");
  X509_NAME_add_entry_by_txt(X509_get_subject_name(made), "CN", MBSTRING_ASC,
                             reinterpret_cast<const unsigned char*>("xworld"), -1, -1, 0);
  X509_set_issuer_name(made, X509_get_subject_name(made));
  X509_EXTENSION* name = X509V3_EXT_conf_nid(nullptr, nullptr, NID_subject_alt_name, "DNS:xworld");
  X509_add_ext(made, name, -1);
  X509_EXTENSION_free(name);
  if (X509_set_pubkey(made, parsed.get()) != 1 ||
      X509_sign(made, parsed.get(), EVP_sha256()) <= 0) {
    return Invalid("the key is damaged");
  }
  return Written([&](BIO* pem) { return PEM_write_bio_X509(pem, made); });
}

std::string PinOfCertificate(std::string_view certificate) {
  const Certificate parsed = NextCertificate(Reading(certificate));
  if (parsed == nullptr) return "";
  const std::string der = Written([&](BIO* out) { return i2d_X509_bio(out, parsed.get()); });
  return absl::BytesToHexString(Sha256(der));
}

std::string Sha256(std::string_view bytes) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size(),
         reinterpret_cast<uint8_t*>(digest.data()));
  return digest;
}

}  // namespace xworld
