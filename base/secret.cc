#include "base/secret.h"

#include <sys/random.h>

#include "absl/log/check.h"
#include "absl/strings/escaping.h"

namespace xworld {

std::string NewSecret() {
  std::string bytes(16, '\0');
  PCHECK(getrandom(bytes.data(), bytes.size(), 0) == std::ssize(bytes));
  return absl::BytesToHexString(bytes);
}

bool SameSecret(std::string_view given, std::string_view expected) {
  if (given.size() != expected.size()) return false;
  volatile unsigned char differences = 0;
  for (size_t i = 0; i < given.size(); ++i) differences = differences | (given[i] ^ expected[i]);
  return differences == 0;
}

}  // namespace xworld
