// libFuzzer's way in to the target that XWORLD_FUZZ names. tools/fuzz runs it.

#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "absl/log/globals.h"
#include "absl/log/log.h"
#include "tests/fuzz/targets.h"

namespace {

const xworld::FuzzTarget& Choose() {
  absl::SetMinLogLevel(absl::LogSeverityAtLeast::kFatal);
  for (const xworld::FuzzTarget& target : xworld::FuzzTargets()) {
    if (target.name == absl::NullSafeStringView(std::getenv("XWORLD_FUZZ"))) return target;
  }
  LOG(FATAL) << "XWORLD_FUZZ names no target";
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const xworld::FuzzTarget& target = Choose();
  target.run({reinterpret_cast<const char*>(data), size});
  return 0;
}
