// The weights of a config's reward and cost, whose fields are in the order of the terms.

#ifndef XWORLD_CONFIGS_WEIGHTS_H_
#define XWORLD_CONFIGS_WEIGHTS_H_

#include <array>
#include <string_view>

#include "absl/status/status.h"
#include "configs/config.pb.h"

namespace xworld {

using TermWeights = std::array<float, 10>;

// `name` goes in front of the field's in an error.
absl::Status CheckWeights(std::string_view name, const google::protobuf::Message& weights);

// Those of a reward's weights that are doubles count as 0 here, and are left as they are.
TermWeights FloatWeights(const google::protobuf::Message& weights);
void SetFloatWeights(const TermWeights& values, google::protobuf::Message& weights);

// Leaves out the zeros, so that a config which uses no such weight has no field for one.
void SetWeights(const TermWeights& reward, const TermWeights& cost, v1::Config& config);

}  // namespace xworld

#endif  // XWORLD_CONFIGS_WEIGHTS_H_
