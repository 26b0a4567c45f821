// Writes the crashes of some replays as scenarios, for `xworld replay --scenarios`.

#ifndef XWORLD_CLI_CRASH_SCENARIOS_H_
#define XWORLD_CLI_CRASH_SCENARIOS_H_

#include <span>
#include <string>

#include "absl/status/status.h"

namespace xworld::cli {

absl::Status WriteCrashScenarios(std::span<const std::string> files, const std::string& folder,
                                 int threads);

}  // namespace xworld::cli

#endif  // XWORLD_CLI_CRASH_SCENARIOS_H_
