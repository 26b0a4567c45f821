// Reads scenarios (docs/scenarios.md): their files in a client, and what those hold in the server.

#ifndef XWORLD_EVAL_RUN_SCENARIO_H_
#define XWORLD_EVAL_RUN_SCENARIO_H_

#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "eval/report.pb.h"

namespace xworld {

using ScenarioSources = google::protobuf::RepeatedPtrField<v1::ScenarioSource>;

// Each path is a file, a folder of them, a replay with @FRAME, or a built-in's name.
absl::StatusOr<ScenarioSources> ReadScenarios(std::span<const std::string> paths);

// Checks the scenarios, and gives them distinct names. Each state gets a whole config, in which the
// keys that `given` sets win over the scenario's own. Its episodes start with StartFrom() of
// starts.h.
absl::StatusOr<std::vector<v1::Scenario>> MakeScenarios(const ScenarioSources& sources,
                                                        const v1::Config& given);

// Lists the built-in scenarios, for help texts and errors.
std::string ScenarioNames();

}  // namespace xworld

#endif  // XWORLD_EVAL_RUN_SCENARIO_H_
