// Reads and writes .xww files (docs/formats.md).

#ifndef XWORLD_AGENTS_WEIGHTS_FILE_H_
#define XWORLD_AGENTS_WEIGHTS_FILE_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "agents/perceptron.h"
#include "base/envelope.h"
#include "configs/config.pb.h"

namespace xworld {

inline constexpr FileFormat kWeightsFormat = {"weights", "weights", 0};

struct WeightsFile {
  v1::Config config;
  Perceptron perceptron;
  std::string fingerprint;
};

// Refuses a damaged file, and layers that do not lead from its observation to its actions.
absl::StatusOr<WeightsFile> ReadWeights(std::string_view file);

std::string WriteWeights(const v1::Config& config, const Perceptron& perceptron);

}  // namespace xworld

#endif  // XWORLD_AGENTS_WEIGHTS_FILE_H_
