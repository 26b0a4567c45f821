#include "env/simd/dispatch.h"

#include <cstdlib>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "base/status.h"
#include "hwy/targets.h"

namespace xworld {

absl::StatusOr<Kernels> ChosenKernels() {
  const std::vector<Kernels> targets = SimdKernels();
  const char* wanted = std::getenv("XWORLD_SIMD");
  if (wanted == nullptr || *wanted == '\0') return targets.front();
  std::string names;
  for (const Kernels& target : targets) {
    if (absl::EqualsIgnoreCase(target.name, wanted)) return target;
    absl::StrAppend(&names, names.empty() ? "" : ", ", target.name);
  }
  return Invalid("XWORLD_SIMD is '", wanted, "', but this machine's targets are ", names);
}

const std::string& FastestSimdTarget() {
  static const auto* const kName = new std::string(SimdKernels().front().name);
  return *kName;
}

void LimitSimdTargets() {
  FastestSimdTarget();  // It could not be found afterwards.
  const absl::StatusOr<Kernels> chosen = ChosenKernels();
  if (!chosen.ok()) return;  // Whatever plays a game will say so.
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    if (chosen->name == hwy::TargetName(target)) hwy::DisableTargets(target - 1);
  }
}

}  // namespace xworld
