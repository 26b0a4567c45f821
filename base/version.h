// The release. The Python package's __version__ is the same.

#ifndef XWORLD_BASE_VERSION_H_
#define XWORLD_BASE_VERSION_H_

#include <string_view>

namespace xworld {

inline constexpr std::string_view kVersion = "0.3.0";

// It rises when the calls of the service change. The Python package has the same number.
inline constexpr int kProtocolVersion = 1;

}  // namespace xworld

#endif  // XWORLD_BASE_VERSION_H_
