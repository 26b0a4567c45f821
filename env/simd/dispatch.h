// Which SIMD target plays the games.

#ifndef XWORLD_ENV_SIMD_DISPATCH_H_
#define XWORLD_ENV_SIMD_DISPATCH_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "env/simd/kernels.h"

namespace xworld {

// The kernels that the environment variable XWORLD_SIMD names, or else the fastest.
absl::StatusOr<Kernels> ChosenKernels();

// Names this machine's best target, whatever XWORLD_SIMD says.
std::string_view FastestSimdTarget();

// Makes all other kernels use no better target than XWORLD_SIMD names.
void LimitSimdTargets();

}  // namespace xworld

#endif  // XWORLD_ENV_SIMD_DISPATCH_H_
