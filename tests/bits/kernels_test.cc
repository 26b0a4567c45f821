// Every SIMD target equals the reference, frame by frame, and both keep the invariants.

#include <algorithm>
#include <array>
#include <bit>
#include <string_view>
#include <vector>

#include "base/status_testing.h"
#include "env/batch/state.h"
#include "env/observation/observation.h"
#include "env/rules/hash.h"
#include "env/rules/random.h"
#include "env/simd/rules_testing.h"

namespace xworld {
namespace {

class Dice {
 public:
  explicit Dice(uint64_t seed) : seed_(seed) {}
  int Below(int limit) {
    return static_cast<int>(RandomBits(seed_, Purpose::kDriver, ++n_) % limit);
  }
  // Often exactly zero or a whole number, where the rules' edges are.
  float Within(float limit) {
    const float value = Uniform(seed_, Purpose::kDriver, ++n_, -limit, limit);
    const int kind = Below(8);
    return kind == 0 ? value * 0 : kind == 1 ? std::trunc(value) : value;
  }

 private:
  uint64_t seed_;
  uint64_t n_ = 0;
};

Config RandomConfig(Dice& dice) {
  Config config = DefaultConfig();
  config.set_rivals(dice.Below(3) > 0 ? 7 : dice.Below(8));
  config.set_meteor_interval(dice.Below(17));
  config.set_extra(dice.Below(2) == 1);
  config.set_weather(static_cast<Config::Weather>(dice.Below(3)));
  config.set_shake(static_cast<float>(dice.Below(3)));
  config.set_max_frames(dice.Below(4) > 0 ? 18000 : 1 + dice.Below(300));
  return config;
}

Game FreshGame(Dice& dice) {
  Game game;
  StartGame(game, SettingsOf(RandomConfig(dice)), dice.Below(1 << 30));
  return game;
}

// From a pile-up within a few fm to bodies at the limits of what a state may hold.
Game StagedGame(Dice& dice) {
  const float spread = std::array{3.0f, 20.0f, 400.0f, 4e5f}[dice.Below(4)];
  const float pace = std::array{0.05f, 1.0f, 5.0f, 100.0f}[dice.Below(4)];
  const auto scatter = [&](auto& body, float rest) {
    body.mutable_position()->set_x(
        dice.Within(dice.Below(4) > 0 ? std::min(spread, 18.0f) : spread));
    body.mutable_position()->set_y(rest +
                                   dice.Within(dice.Below(4) > 0 ? 3 : std::min(spread, 9e3f)));
    body.mutable_position()->set_z(dice.Within(spread));
    body.mutable_velocity()->set_x(dice.Within(pace / 4));
    body.mutable_velocity()->set_y(dice.Within(pace / 4));
    body.mutable_velocity()->set_z(dice.Within(pace));
  };
  v1::GameState state;
  state.set_origin_z(dice.Within(dice.Below(2) == 0 ? 5e4f : 9e8f));
  for (int i = dice.Below(kMaxCars); i >= 0; --i) {
    v1::Car& car = *state.add_cars();
    scatter(car, 0);
    car.set_heading(dice.Within(3.1415f));
    car.set_yaw_rate(dice.Within(10 * pace));
    car.set_grounded(dice.Below(2) == 1);
    car.set_lane(dice.Within(20));
    car.set_cruise(std::abs(dice.Within(4)));
  }
  state.mutable_cars(0)->set_boost_cooldown(dice.Below(kBoostPeriod));
  for (int i = std::min(dice.Below(56), kMaxMeteors); i > 0; --i) scatter(*state.add_meteors(), 2);
  const double player_z = state.origin_z() + state.cars(0).position().z();
  for (int offset = -22; offset < 22; offset += 1 + dice.Below(4)) {
    v1::Slab& slab = *state.add_slabs();
    slab.set_index(static_cast<int>(std::floor(player_z / 16)) + offset);
    slab.set_damage(std::abs(dice.Within(1500)));
    if (dice.Below(3) == 0) slab.set_broken_frames(dice.Below(300));
  }
  const absl::StatusOr<Game> game =
      ImportState(state, DefaultConfig(), SettingsOf(RandomConfig(dice)), dice.Below(1 << 30));
  EXPECT_THAT(game, IsOk());
  return game.value_or(FreshGame(dice));
}

// Mostly steers for the middle, so that games last.
Controls RandomControls(Dice& dice, const Game& game) {
  if (dice.Below(8) == 0) {
    const float action[] = {dice.Within(1.2f), dice.Within(1.2f), dice.Within(1) - 0.8f,
                            dice.Within(1)};
    return ContinuousControls(action);
  }
  const float action[] = {-0.05f * game.cars.position.x[0] - 10 * game.cars.heading[0], 1, 0, 1};
  return ContinuousControls(action);
}

bool AllFinite(const google::protobuf::Message& message) {
  const auto& reflection = *message.GetReflection();
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  return std::ranges::all_of(fields, [&](const auto* field) {
    if (field->is_repeated()) {
      for (int i = 0; field->message_type() && i < reflection.FieldSize(message, field); ++i) {
        if (!AllFinite(reflection.GetRepeatedMessage(message, field, i))) return false;
      }
      return true;
    }
    if (field->message_type()) return AllFinite(reflection.GetMessage(message, field));
    if (field->type() == field->TYPE_FLOAT) {
      return std::isfinite(reflection.GetFloat(message, field));
    }
    return field->type() != field->TYPE_DOUBLE ||
           std::isfinite(reflection.GetDouble(message, field));
  });
}

class EquivalenceTest : public testing::TestWithParam<Kernels> {
 protected:
  using Observations = std::array<float, size_t{kTileGames} * obs::kSize>;

  // Plays tiles of games from `make` on the target and on the reference. Returns the contacts seen.
  static int Compare(Game (*make)(Dice&), int tiles, int steps) {
    int contacts = 0;
    for (int seed = 0; seed < tiles && !HasFailure(); ++seed) {
      SCOPED_TRACE(testing::Message() << "seed " << seed);
      Dice dice(seed);
      std::vector<Game> actual(1 + dice.Below(kTileGames));
      for (Game& game : actual) game = make(dice);
      std::vector<Game> expected = actual;
      for (int step = 0; step < steps && !HasFailure(); ++step) {
        const int frames = 1 + dice.Below(4);
        std::vector<Controls> controls;
        controls.reserve(actual.size());
        for (const Game& game : actual) controls.push_back(RandomControls(dice, game));
        const Observations seen = Step(GetParam(), actual, controls, frames);
        ExpectEqualAndBounded(seen, Step(ReferenceKernels(), expected, controls, frames));
        for (size_t i = 0; i < actual.size(); ++i) {
          EXPECT_EQ(HashGame(actual[i]), HashGame(expected[i])) << "step " << step;
        }
      }
      for (const Game& game : actual) {
        contacts += game.contacts;
        EXPECT_TRUE(AllFinite(ExportState(game, DefaultConfig())));
      }
    }
    return contacts;
  }

 private:
  static Observations Step(const Kernels& kernels, std::vector<Game>& games,
                           const std::vector<Controls>& controls, int frames) {
    std::vector<Turn> turns;
    std::vector<const Game*> all;
    for (size_t i = 0; i < games.size(); ++i) {
      if (!games[i].Ended()) turns.push_back({&games[i], controls[i]});
      all.push_back(&games[i]);
    }
    kernels.play(turns, frames);
    Observations seen = {};
    kernels.observe(all, seen.data());
    return seen;
  }

  static void ExpectEqualAndBounded(const Observations& actual, const Observations& expected) {
    static const auto& elements = *new std::vector(obs::Elements());
    for (size_t i = 0; i < actual.size(); ++i) {
      const obs::Element& element = elements[i % obs::kSize];
      if (std::bit_cast<uint32_t>(actual[i]) != std::bit_cast<uint32_t>(expected[i]) ||
          !(actual[i] >= element.low && actual[i] <= element.high)) {
        FAIL() << element.name << " is " << actual[i] << ", and the reference's " << expected[i];
      }
    }
  }
};
INSTANTIATE_TEST_SUITE_P(, EquivalenceTest, testing::ValuesIn(SimdKernels()),
                         testing::PrintToStringParamName());

TEST_P(EquivalenceTest, RandomPlay) { EXPECT_GT(Compare(FreshGame, 40, 600), 100); }

TEST_P(EquivalenceTest, RandomStagedStates) { EXPECT_GT(Compare(StagedGame, 600, 40), 1000); }

// Highway leaves targets out in silence, which would leave them untested.
TEST(TargetsTest, EveryTargetOfThisCpuRuns) {
  std::vector<std::string_view> expected;
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw")) {
    expected.emplace_back("AVX3");
  }
  if (__builtin_cpu_supports("avx2")) expected.emplace_back("AVX2");
  if (__builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("aes")) {
    expected.emplace_back("SSE4");
  }
  expected.emplace_back("SSE2");
#else
  expected = {"NEON", "NEON_WITHOUT_AES"};
#endif
  expected.emplace_back("EMU128");
  std::vector<std::string_view> names;
  for (const Kernels& kernels : SimdKernels()) names.push_back(kernels.name);
  EXPECT_EQ(names, expected);
}

}  // namespace
}  // namespace xworld
