#include "env/simd/dispatch.h"

#include <cstdlib>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "base/status.h"
#include "hwy/targets.h"

namespace xworld {
namespace {

// Highway forgets the limit on its targets whenever it is asked for them, so it is asked once.
const std::vector<Kernels>& Targets() {
  static const auto& targets = *new std::vector(SimdKernels());
  return targets;
}

}  // namespace

absl::StatusOr<Kernels> ChosenKernels() {
  const std::vector<Kernels>& targets = Targets();
  const char* wanted = std::getenv("XWORLD_SIMD");
  if (wanted == nullptr || *wanted == '\0') return targets.front();
  std::string names;
  for (const Kernels& target : targets) {
    if (absl::EqualsIgnoreCase(target.name, wanted)) return target;
    absl::StrAppend(&names, names.empty() ? "" : ", ", target.name);
  }
  return Invalid("XWORLD_SIMD is '", wanted, "', but this machine's targets are ", names);
}

std::string_view FastestSimdTarget() { return Targets().front().name; }

void LimitSimdTargets() {
  const absl::StatusOr<Kernels> chosen = ChosenKernels();
  if (!chosen.ok()) return;  // Whatever plays a game will say so.
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    if (chosen->name == hwy::TargetName(target)) hwy::DisableTargets(target - 1);
  }
}

}  // namespace xworld
