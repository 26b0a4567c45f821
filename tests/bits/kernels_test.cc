// Every SIMD target equals the reference, frame by frame, and both keep the invariants.

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <string_view>
#include <vector>

#include "absl/log/check.h"
#include "base/status_testing.h"
#include "env/batch/state.h"
#include "env/batch/timestep.h"
#include "env/observation/observation.h"
#include "env/observation/reference.h"
#include "env/rules/hash.h"
#include "env/rules/random.h"
#include "env/rules/reference.h"
#include "env/simd/rules_testing.h"
#include "env/simd/swap_games.h"
#include "google/protobuf/text_format.h"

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

Config BatchOf(int players) {
  Config config = DefaultConfig();
  config.set_players(players);
  return *Resolve(config);
}

Config RandomConfig(Dice& dice, int players) {
  Config config = BatchOf(players);
  config.set_rivals(dice.Below(3) > 0 ? 7 : dice.Below(8));
  config.set_meteor_interval(dice.Below(17));
  config.set_extra(dice.Below(2) == 1);
  config.set_weather(static_cast<Config::Weather>(dice.Below(3)));
  config.set_shake(static_cast<float>(dice.Below(3)));
  config.set_max_frames(dice.Below(4) > 0 ? 18000 : 1 + dice.Below(300));
  if (const int kind = dice.Below(4); kind < 2) {
    const char* extremes =
        "gravity: [0.25, 3] power: [0.5, 2] grip: [0.05, 2] road_width: [0.5, 2] wind: [-0.05, "
        "0.05] action_delay: [0, 16]";
    *config.mutable_physics() = Preset("varied")->physics();
    if (kind == 0) {
      CHECK(google::protobuf::TextFormat::ParseFromString(extremes, config.mutable_physics()));
    }
  }
  return config;
}

Game FreshGame(Dice& dice, int players) {
  Game game;
  const uint64_t seed = dice.Below(1 << 30);
  StartGame(game, RecipeOf(RandomConfig(dice, players)).For(seed), seed);
  return game;
}

// From a pile-up within a few fm to bodies at the limits of what a state may hold.
Game StagedGame(Dice& dice, int players) {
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
  for (int i = players + dice.Below(kMaxCars + 1 - players); i > 0; --i) {
    v1::Car& car = *state.add_cars();
    scatter(car, 0);
    car.set_heading(dice.Within(3.1415f));
    car.set_yaw_rate(dice.Within(10 * pace));
    car.set_grounded(dice.Below(2) == 1);
    car.set_lane(dice.Within(20));
    car.set_cruise(std::abs(dice.Within(4)));
  }
  float leader_z = state.cars(0).position().z();
  for (int p = 0; p < players; ++p) {
    state.mutable_cars(p)->set_boost_cooldown(dice.Below(kBoostPeriod));
    leader_z = std::max(leader_z, state.cars(p).position().z());
  }
  for (int i = std::min(dice.Below(56), kMaxMeteors); i > 0; --i) scatter(*state.add_meteors(), 2);
  for (int offset = -22; offset < 22; offset += 1 + dice.Below(4)) {
    v1::Slab& slab = *state.add_slabs();
    slab.set_index(static_cast<int>(std::floor((state.origin_z() + leader_z) / 16)) + offset);
    slab.set_damage(std::abs(dice.Within(1500)));
    if (dice.Below(3) == 0) slab.set_broken_frames(dice.Below(300));
  }
  const absl::StatusOr<Game> game = ImportState(
      state, BatchOf(players), RecipeOf(RandomConfig(dice, players)), dice.Below(1 << 30));
  EXPECT_THAT(game, IsOk());
  return game.value_or(FreshGame(dice, players));
}

// Mostly steers for the middle, so that games last.
Controls RandomControls(Dice& dice, const Game& game, int p) {
  if (!game.IsPresent(p) || dice.Below(8) == 0) {
    const float action[] = {dice.Within(1.2f), dice.Within(1.2f), dice.Within(1) - 0.8f,
                            dice.Within(1)};
    return ContinuousControls(action);
  }
  const float action[] = {-0.05f * game.cars.position.x[p] - 10 * game.cars.heading[p], 1, 0, 1};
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
  using Observations = std::array<float, size_t{kBlockGames} * obs::kSize>;

  // Plays blocks of games from `make` on the target, and each game alone by the reference. On some
  // steps only some games play, and now and then two change places. Returns the contacts seen.
  static int Compare(Game (*make)(Dice&, int), int blocks, int steps, bool races = false) {
    int contacts = 0;
    for (int seed = 0; seed < blocks && !HasFailure(); ++seed) {
      SCOPED_TRACE(testing::Message() << "seed " << seed);
      Dice dice(seed);
      const int players = races ? 2 + seed % 7 : 1;
      Block block(players);
      std::vector<Game> games(1 + dice.Below(kBlockGames));
      const auto count = static_cast<int>(games.size());
      for (int i = 0; i < count; ++i) block.Put(i, games[i] = make(dice, players));
      for (int step = 0; step < steps && !HasFailure(); ++step) {
        if (const int a = dice.Below(count), b = dice.Below(8 * count); b < count) {
          if (a != b) SwapGames(block, 1U << a, block, 1U << b);
          std::swap(games[a], games[b]);
        }
        Step(dice, block, games);
        for (int i = 0; i < count; ++i) {
          EXPECT_EQ(HashGame(block.Get(i)), HashGame(games[i])) << "step " << step;
        }
      }
      for (const Game& game : games) {
        for (int p = 0; p < players; ++p) contacts += game.players[p].contacts;
        const v1::GameState state = ExportState(game, BatchOf(players));
        EXPECT_TRUE(AllFinite(state));
        const absl::StatusOr<Game> again = ImportState(state, BatchOf(players), {game.settings}, 0);
        EXPECT_THAT(again, IsOk());
        EXPECT_EQ(HashGame(again.value_or(Game{})), HashGame(game));
      }
    }
    return contacts;
  }

 private:
  static void Step(Dice& dice, Block& block, std::vector<Game>& games) {
    const int frames = 1 + dice.Below(4);
    const LaneSet all = (1U << games.size()) - 1;
    const LaneSet chosen = dice.Below(8) == 0 ? dice.Below(1 << kBlockGames) & all : all;
    const int observer = dice.Below(block.players);
    TermRows counted[kMaxPlayers] = {};
    Orders orders = {.counted = dice.Below(2) == 0 ? counted : nullptr};
    Row<std::array<Terms, kMaxPlayers>> terms = {};
    ForEach(chosen, [&](int i) {
      Game& game = games[i];
      orders.playing |= LaneSet{!game.Ended()} << i;
      AllControls controls;
      for (int p = 0; p < block.players; ++p) {
        orders.controls[p][i] = controls[p] = RandomControls(dice, game, p);
      }
      for (int n = 0; n < frames && !game.Ended(); ++n) {
        reference::PlayFrame(game, controls, terms[i].data());
      }
    });
    orders.waiting = all & ~orders.playing;
    GetParam().play(block, orders, frames, block);
    for (int at = 0; orders.counted != nullptr && at < kBlockGames * block.players * kTermCount;
         ++at) {
      const int lane = at % kBlockGames, term = at / kBlockGames % kTermCount,
                p = at / kBlockGames / kTermCount;
      if (counted[p][term][lane] != terms[lane][p][term]) FAIL() << kTermNames[term] << " differs";
    }
    if (dice.Below(4) == 0) {
      ExpectSameObjects(block, games, observer, chosen, 1 + dice.Below(obs::kMostObjects));
    }
    for (int version = 0; version < obs::kVersions; ++version) {
      Observations seen = {};
      Observations expected = {};
      Row<float*> rows = {};
      ForEach(chosen, [&](int i) {
        const int start = i * obs::Size(version);
        reference::Observe(games[i], observer, &expected[start], version);
        rows[i] = &seen[start];
      });
      GetParam().observe(block, observer, chosen, rows, version);
      ExpectEqualAndBounded(seen, expected, version);
    }
  }

  static void ExpectSameObjects(const Block& block, const std::vector<Game>& games, int observer,
                                LaneSet chosen, int most) {
    struct Seen {
      float state[obs::Size(obs::kWithoutBodies)];
      float objects[obs::kMostObjects * obs::kObjectSize];
      bool mask[obs::kMostObjects + 1];
    };
    std::vector<Seen> seen(kBlockGames);
    std::memset(seen.data(), 1, AsBytes(seen).size());
    std::vector<Seen> expected = seen;
    Row<float*> states = {}, objects = {};
    Row<bool*> masks = {};
    ForEach(chosen, [&](int i) {
      reference::Observe(games[i], observer, expected[i].state, obs::kWithoutBodies);
      reference::ObserveObjects(games[i], observer, most, expected[i].objects, expected[i].mask);
      states[i] = seen[i].state;
      objects[i] = seen[i].objects;
      masks[i] = seen[i].mask;
    });
    GetParam().observe(block, observer, chosen, states, obs::kWithoutBodies);
    GetParam().observe_objects(block, observer, chosen, most, objects, masks);
    EXPECT_TRUE(AsBytes(seen) == AsBytes(expected));
  }

  static void ExpectEqualAndBounded(const Observations& actual, const Observations& expected,
                                    int version) {
    static const auto& elements = *new std::array{obs::Elements(0), obs::Elements(1)};
    for (size_t i = 0; i < actual.size(); ++i) {
      const obs::Element& element = elements[version][i % obs::Size(version)];
      if (std::bit_cast<uint32_t>(actual[i]) != std::bit_cast<uint32_t>(expected[i]) ||
          !(actual[i] >= element.low && actual[i] <= element.high)) {
        FAIL() << element.name << " is " << actual[i] << ", and the reference's " << expected[i];
      }
    }
  }
};
INSTANTIATE_TEST_SUITE_P(, EquivalenceTest, testing::ValuesIn(SimdKernels()),
                         testing::PrintToStringParamName());

TEST_P(EquivalenceTest, RandomPlay) { EXPECT_GT(Compare(FreshGame, 24, 600), 100); }

TEST_P(EquivalenceTest, RandomStagedStates) { EXPECT_GT(Compare(StagedGame, 320, 40), 1000); }

TEST_P(EquivalenceTest, RandomRaces) { EXPECT_GT(Compare(FreshGame, 14, 500, true), 100); }

TEST_P(EquivalenceTest, RandomStagedRaces) { EXPECT_GT(Compare(StagedGame, 210, 40, true), 1000); }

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
