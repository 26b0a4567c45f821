#include "agents/network.h"

#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "agents/weights.pb.h"
#include "base/envelope.h"
#include "base/status_testing.h"
#include "configs/config.h"
#include "env/observation/observation.h"
#include "gtest/gtest.h"

namespace xworld {
namespace {

// One hidden unit that reads x, and outputs that grow with their index when x is positive.
v1::Weights SmallWeights() {
  v1::Weights weights;
  *weights.mutable_config() = DefaultConfig();
  const auto add = [&](const std::vector<float>& weight, int outputs) {
    v1::Weights::Layer& layer = *weights.add_layers();
    layer.set_inputs(static_cast<int>(weight.size()) / outputs);
    layer.set_outputs(outputs);
    layer.set_weight(AsBytes(weight));
    layer.set_bias(AsBytes(std::vector<float>(outputs)));
  };
  std::vector<float> first(obs::kSize);
  first[obs::kX] = 1;
  add(first, 1);
  std::vector<float> second(36);
  second[35] = 1;
  second[7] = -1;
  add(second, 36);
  return weights;
}

const v1::Spec& Spec() {
  static const auto& spec = *new v1::Spec(MakeSpec(DefaultConfig(), 5, v1::NEXT_STEP));
  return spec;
}

absl::StatusOr<std::unique_ptr<Agent>> Open(const std::string& file) {
  static ThreadPool pool(1);
  return MakeNetworkAgent(file, Spec(), pool);
}

absl::StatusOr<std::unique_ptr<Agent>> Load(const std::function<void(v1::Weights&)>& change) {
  v1::Weights weights = SmallWeights();
  change(weights);
  return Open(Wrap(kWeightsFormat, weights.SerializeAsString()));
}

TEST(NetworkTest, TakesTheHighestOutputAfterTheActivation) {
  Timestep seen(Spec());
  seen.Resize(5);
  for (int row = 0; row < 5; ++row) {
    seen.state()[row * obs::kSize + obs::kX] = row % 2 == 0 ? 1 : -1;
  }
  Moves moves;
  ASSERT_TRUE((*Load([](auto&) {}))->Act(seen, 0, moves).ok());
  EXPECT_EQ(moves.actions, AsBytes(std::vector{35, 0, 35, 0, 35}));
  const auto tanh = Load([](auto& w) { w.set_activation(v1::Weights::TANH); });
  ASSERT_TRUE((*tanh)->Act(seen, 0, moves).ok());
  EXPECT_EQ(moves.actions, AsBytes(std::vector{35, 7, 35, 7, 35}));
}

TEST(NetworkTest, WeightsThatDoNotFitAreRefused) {
  EXPECT_THAT(Load([](auto& w) { w.mutable_config()->set_frame_skip(1); }),
              Refused("made for frame_skip 1, but the config has 4"));
  const auto make_continuous = [](auto& w) {
    w.mutable_config()->set_action(Config::CONTINUOUS);
    v1::Weights::Layer& last = *w.mutable_layers(1);
    last.set_outputs(4);
    last.mutable_weight()->resize(4 * sizeof(float));
    last.mutable_bias()->resize(4 * sizeof(float));
  };
  EXPECT_THAT(Load(make_continuous), Refused("action CONTINUOUS"));
  EXPECT_THAT(Load([](auto& w) { w.mutable_config()->set_observation_version(2); }),
              Refused("observation_version"));
  EXPECT_THAT(Load([](auto& w) { w.clear_layers(); }), Refused("the number of layers"));
  EXPECT_THAT(Load([](auto& w) { w.mutable_layers()->RemoveLast(); }),
              Refused("1 outputs instead of 36"));
  EXPECT_THAT(Load([](auto& w) { w.mutable_layers(1)->set_inputs(2); }),
              Refused("layer 1: it takes 2 values"));
  EXPECT_THAT(Load([](auto& w) { w.mutable_layers(1)->set_outputs(1 << 30); }),
              Refused("layer 1: outputs"));
  EXPECT_THAT(Load([](auto& w) { w.mutable_layers(0)->set_bias("x"); }),
              Refused("layer 0: bias has 1 bytes"));
  EXPECT_THAT(Load([](auto& w) { w.mutable_layers(0)->set_bias(AsBytes(std::vector{NAN})); }),
              Refused("not finite"));
}

TEST(NetworkTest, DamagedFilesAreRefusedWithTheCause) {
  const std::string payload = SmallWeights().SerializeAsString();
  const std::string file = Wrap(kWeightsFormat, payload);
  for (size_t at = 1; at < file.size(); ++at) {
    ASSERT_THAT(Open(file.substr(0, at)), Refused("truncated")) << at;
    std::string flipped = file;
    flipped[at] ^= 4;
    ASSERT_FALSE(Open(flipped).ok()) << at;
  }
  EXPECT_THAT(Open(""), Refused("empty"));
  EXPECT_THAT(Open("PK\3\4"), Refused("not an XWorld weights file"));
  EXPECT_THAT(Open(file + "x"), Refused("corrupt"));
  EXPECT_THAT(Open(Wrap({"replay", "replay", 0}, payload)), Refused("'replay' file"));
  EXPECT_THAT(Open(Wrap({"weights", "weights", 1}, payload)), Refused("upgrade XWorld"));
  EXPECT_THAT(Open(Wrap(kWeightsFormat, "\xFF")), Refused("corrupt"));
}

}  // namespace
}  // namespace xworld
