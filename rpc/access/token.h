// Tokens, as users keep them. No error or log repeats one.
//
// A plain token is any word. An identity's token is xworld1_PIN_SECRET, where the pin is the
// SHA-256 of the server's certificate. python/xworld/_client/access.py reads the same.

#ifndef XWORLD_RPC_ACCESS_TOKEN_H_
#define XWORLD_RPC_ACCESS_TOKEN_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace xworld {

inline constexpr char kServerTokenVariable[] = "XWORLD_TOKEN";

// Blanks around the token do not count.
absl::StatusOr<std::string> ParseToken(std::string_view text);

// Returns the token in `file`, or else the one in the variable, or else an empty string.
absl::StatusOr<std::string> FindToken(const std::string& file, const char* variable);

// Finds a ranking's token, which is never an identity's.
absl::StatusOr<std::string> FindRankingToken(const std::string& file);

std::string NewPinnedToken(std::string_view pin);

// A plain token's pin is empty.
std::string PinOf(std::string_view token);

}  // namespace xworld

#endif  // XWORLD_RPC_ACCESS_TOKEN_H_
