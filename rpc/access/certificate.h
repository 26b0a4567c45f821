// Keys and certificates, all in PEM form.

#ifndef XWORLD_RPC_ACCESS_CERTIFICATE_H_
#define XWORLD_RPC_ACCESS_CERTIFICATE_H_

#include <openssl/types.h>

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace xworld {

// Both are empty for a server without TLS.
struct KeyPair {
  std::string certificate;  // The rest of its chain may follow it.
  std::string key;
};

// Refuses a file without a PEM block of this kind, such as "CERTIFICATE".
absl::StatusOr<std::string> ReadPem(const std::string& file, std::string_view kind);

// Refuses a pair that some client could not connect to. Both names may be empty.
absl::StatusOr<KeyPair> ReadKeyPair(const std::string& certificate_file,
                                    const std::string& key_file);

absl::StatusOr<std::shared_ptr<SSL_CTX>> NewServerContext(const KeyPair& pair);

std::string NewKey();

// The certificate signs itself, is for the name "xworld", and is valid whatever a clock says.
absl::StatusOr<std::string> NewCertificate(std::string_view key);

// Returns the SHA-256 of the certificate's DER form, or an empty string if it is damaged.
std::string PinOfCertificate(std::string_view certificate);

std::string Sha256(std::string_view bytes);

}  // namespace xworld

#endif  // XWORLD_RPC_ACCESS_CERTIFICATE_H_
