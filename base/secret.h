// Secrets, such as tokens and the ids of batches.

#ifndef XWORLD_BASE_SECRET_H_
#define XWORLD_BASE_SECRET_H_

#include <string>
#include <string_view>

namespace xworld {

// Gives 128 random bits, in hexadecimal.
std::string NewSecret();

// Compares in a time that does not depend on where the two differ.
bool SameSecret(std::string_view given, std::string_view expected);

}  // namespace xworld

#endif  // XWORLD_BASE_SECRET_H_
