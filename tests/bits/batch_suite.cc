#include "tests/bits/batch_suite.h"

#include <cmath>
#include <numeric>
#include <set>
#include <string>
#include <vector>

#include "absl/log/check.h"
#include "base/status_testing.h"
#include "configs/config.h"
#include "env/rules/controls.h"
#include "env/rules/random.h"
#include "google/protobuf/text_format.h"
#include "tests/bits/golden.h"

namespace xworld {
namespace {

using testing::ElementsAre;
using Slots = std::vector<int32_t>;
using Seeds = std::vector<uint64_t>;

constexpr int32_t kThrottleAction = DiscreteAction(0, 1);

template <typename Message>
Message Parse(const std::string& text) {
  Message message;
  CHECK(google::protobuf::TextFormat::ParseFromString(text, &message));
  return message;
}

// A batch whose games were reset with seeds 0, 1, 2..., and its latest results.
struct Harness {
  Harness(const BatchMaker& maker, int games, const std::string& config = "",
          v1::Autoreset mode = v1::NEXT_STEP)
      : batch(*maker.make(Parse<Config>(config), games, mode)),
        results(batch->spec()),
        finals(batch->spec()) {
    Seeds seeds(games);
    std::iota(seeds.begin(), seeds.end(), 0);
    CHECK_OK(batch->Reset(kAllGames, seeds, results));
  }

  absl::Status TryStep(int32_t action = kThrottleAction) {
    return batch->Step(kAllGames, AsBytes(Slots(batch->spec().num_envs(), action)), results,
                       &finals);
  }

  void Step(int steps = 1, int32_t action = kThrottleAction) {
    for (int i = 0; i < steps; ++i) CHECK_OK(TryStep(action));
  }

  absl::Status Set(int32_t slot, const v1::GameState& state) const {
    return batch->SetState(Slots{slot}, std::vector{&state});
  }

  v1::GameState State(int32_t slot) const { return batch->GetState(Slots{slot})->front(); }
  std::string Bytes(int32_t slot) const { return State(slot).SerializeAsString(); }

  template <typename T>
  std::vector<T> All(const T* column) const {
    return {column, column + results.rows()};
  }

  std::unique_ptr<Batch> batch;
  Timestep results;
  Timestep finals;
};

std::string Row(const Timestep& results, int row) {
  std::string bytes;
  for (const Timestep::Column& column : results.columns()) {
    bytes += column.bytes.substr(row * column.row_bytes, column.row_bytes);
  }
  return bytes;
}

TEST_P(BatchTest, PlaysTheGoldenGames) {
  EXPECT_EQ(PlayGoldenGames(*Harness(GetParam(), 27).batch, 11), kGoldenHash);
}

TEST_P(BatchTest, NextStepResetsOnTheStepAfterTheEnding) {
  Harness h(GetParam(), 1, "max_frames: 6");
  h.Step(2);
  EXPECT_TRUE(h.results.truncated()[0]);
  EXPECT_FALSE(h.results.terminated()[0]);
  EXPECT_EQ(h.results.frame()[0], 6);
  EXPECT_EQ(h.results.ending()[0], v1::TIME_LIMIT);
  EXPECT_EQ(h.finals.rows(), 0);
  h.Step();
  const std::string after = Row(h.results, 0);
  ASSERT_THAT(h.batch->Reset(kAllGames, Seeds{NextSeed(0)}, h.results), IsOk());
  EXPECT_EQ(after, Row(h.results, 0));
  EXPECT_EQ(h.results.reward()[0], 0);
  EXPECT_EQ(h.results.CountEnded(), 0);
}

TEST_P(BatchTest, SameStepReturnsTheNewEpisodeWithTheOldRewardAndFlags) {
  Harness same(GetParam(), 3, "", v1::SAME_STEP);
  Harness next(GetParam(), 3);
  for (Harness* h : {&same, &next}) {
    ASSERT_THAT(h->Set(1, Parse<v1::GameState>(
                              "cars { position { x: 20 y: -18.9 } velocity { y: -1 z: 2 } }")),
                IsOk());
    h->Step();
  }
  ASSERT_EQ(same.finals.rows(), 1);
  EXPECT_EQ(Row(same.finals, 0), Row(next.results, 1));
  EXPECT_EQ(same.finals.ending()[0], v1::EDGE);
  EXPECT_EQ(Row(same.results, 2), Row(next.results, 2));
  EXPECT_FLOAT_EQ(same.results.reward()[1], 0.02f);
  EXPECT_TRUE(same.results.terminated()[1]);

  next.Step();
  next.results.reward()[1] = same.results.reward()[1];
  next.results.terminated()[1] = true;
  EXPECT_EQ(Row(same.results, 1), Row(next.results, 1));
  same.Step();
  EXPECT_EQ(same.finals.rows(), 0);
}

TEST_P(BatchTest, DisabledRefusesAnEndedGameUntilItIsReset) {
  Harness h(GetParam(), 2, "", v1::DISABLED);
  ASSERT_THAT(h.Set(1, Parse<v1::GameState>("frame: 17999 cars {}")), IsOk());
  h.Step();
  const std::string other = h.Bytes(0);
  EXPECT_THAT(h.TryStep(), Refused("FAILED_PRECONDITION: game 1 has ended"));
  ASSERT_THAT(h.batch->Reset(Slots{1}, {}, h.results), IsOk());
  EXPECT_EQ(h.results.rows(), 1);
  EXPECT_EQ(h.Bytes(0), other);
  h.Step();
  EXPECT_THAT(h.All(h.results.frame()), ElementsAre(8, 4));
}

TEST_P(BatchTest, StepsOnlyTheListedGamesInTheirOrder) {
  Harness h(GetParam(), 4);
  ASSERT_THAT(h.batch->Step(Slots{3, 1}, AsBytes(Slots{7, 4}), h.results, nullptr), IsOk());
  EXPECT_THAT(h.All(h.results.episode_seed()), ElementsAre(3, 1));
  EXPECT_THAT(h.All(h.results.score()), ElementsAre(testing::Gt(0), 0));
  ASSERT_THAT(h.batch->Step(Slots{}, "", h.results, nullptr), IsOk());
  EXPECT_EQ(h.results.rows(), 0);
  ASSERT_THAT(h.batch->Observe(kAllGames, h.results), IsOk());
  EXPECT_THAT(h.All(h.results.frame()), ElementsAre(0, 4, 0, 4));
}

TEST_P(BatchTest, RewardWeighsProgressContactsAndTheFall) {
  Harness h(GetParam(), 1, "frame_skip: 100 reward { progress: 2 contact: -30 fall: -500 }");
  ASSERT_THAT(h.Set(0, Parse<v1::GameState>(R"(cars { position { x: 30 y: -5 } velocity { z: 1 } }
                                               meteors { position { x: 30 y: -5 z: 5 } })")),
              IsOk());
  h.Step();
  EXPECT_EQ(h.results.contacts()[0], 1);
  EXPECT_EQ(h.results.ending()[0], v1::METEOR);
  EXPECT_LT(h.results.frame()[0], 100);
  EXPECT_FLOAT_EQ(h.results.reward()[0], 2 * h.results.score()[0] - 530);
}

TEST_P(BatchTest, ContinuousActionsAtTheirLimitsEqualDiscreteOnes) {
  Harness discrete(GetParam(), 1);
  Harness continuous(GetParam(), 1, "action: CONTINUOUS");
  for (int32_t action = 0; action < kDiscreteActions; ++action) {
    const Controls c = DiscreteControls(action);
    const std::vector<float> values = {3 * c.Steer(), c.Pedal() + 0.001f, c.jump ? 0.1f : 0,
                                       c.boost ? 1.0f : -1};
    discrete.Step(1, action);
    ASSERT_THAT(continuous.batch->Step(kAllGames, AsBytes(values), continuous.results, nullptr),
                IsOk());
    ASSERT_EQ(Row(continuous.results, 0), Row(discrete.results, 0));
  }
}

TEST_P(BatchTest, ChosenSeedsAreDistinctAndNeverThoseOfEvaluation) {
  std::set<uint64_t> seeds;
  for (int run = 0; run < 2; ++run) {
    const auto batch = *GetParam().make({}, 4096, v1::NEXT_STEP);
    Timestep results(batch->spec());
    for (int episode = 0; episode < 3; ++episode) {
      ASSERT_THAT(batch->Reset(kAllGames, {}, results), IsOk());
      seeds.insert(results.episode_seed(), results.episode_seed() + 4096);
    }
  }
  EXPECT_EQ(seeds.size(), 2 * 3 * 4096);
  EXPECT_LT(*seeds.rbegin(), kEvaluationBit);
}

TEST_P(BatchTest, ASnapshotContinuesElsewhereAndLeavesTheSlotsSeedsAlone) {
  Harness from(GetParam(), 2, "extra: true weather: RAIN");
  Harness to(GetParam(), 9);
  from.Step(60);
  ASSERT_THAT(to.Set(8, from.State(1)), IsOk());
  do {
    from.Step();
    to.Step();
    ASSERT_EQ(Row(to.results, 8), Row(from.results, 1));
  } while (to.results.ending()[8] == v1::RUNNING);
  to.Step();
  EXPECT_EQ(to.results.episode_seed()[8], NextSeed(8));
  EXPECT_FALSE(to.State(8).config().extra());
}

TEST_P(BatchTest, ForksKeepOrRedrawTheRandomness) {
  Harness h(GetParam(), 5);
  h.Step(20);
  ASSERT_THAT(h.batch->Fork(0, Slots{1}, false), IsOk());
  ASSERT_THAT(h.batch->Fork(0, Slots{2, 3}, true), IsOk());
  v1::GameState redrawn = h.State(2);
  ASSERT_THAT(h.batch->Fork(0, Slots{2}, true), IsOk());
  const std::set seeds = {uint64_t{0}, redrawn.episode_seed(), h.State(2).episode_seed(),
                          h.State(3).episode_seed()};
  EXPECT_EQ(seeds.size(), 4);
  redrawn.set_episode_seed(0);
  EXPECT_EQ(redrawn.SerializeAsString(), h.Bytes(0));

  h.Step(5);
  EXPECT_EQ(h.Bytes(1), h.Bytes(0));
  EXPECT_NE(h.State(2).cars(0).heading(), h.State(0).cars(0).heading());
  ASSERT_THAT(h.batch->Reset(Slots{1, 2}, {}, h.results), IsOk());
  EXPECT_THAT(h.All(h.results.episode_seed()), ElementsAre(NextSeed(1), NextSeed(2)));
}

TEST_P(BatchTest, ConfigChangesApplyFromTheNextEpisodeAndAddUp) {
  Harness h(GetParam(), 2, "max_frames: 4");
  ASSERT_THAT(h.batch->Configure(Slots{1}, Parse<Config>("rivals: 2"), 9), IsOk());
  ASSERT_THAT(h.batch->Configure(kAllGames, Parse<Config>("weather: RAIN"), std::nullopt), IsOk());
  h.Step();
  EXPECT_THAT(h.All(h.results.tag()), ElementsAre(0, 0));
  EXPECT_EQ(h.State(1).cars_size(), 8);
  h.Step();
  EXPECT_THAT(h.All(h.results.tag()), ElementsAre(0, 9));
  EXPECT_EQ(h.State(0).cars_size(), 8);
  EXPECT_EQ(h.State(1).cars_size(), 3);
  EXPECT_EQ(h.State(1).config().weather(), Config::RAIN);
  EXPECT_EQ(h.State(1).config().max_frames(), 4);
}

TEST_P(BatchTest, RefusalsNameTheCauseAndChangeNothing) {
  Harness h(GetParam(), 3, "max_frames: 40");
  Harness untouched(GetParam(), 3, "max_frames: 40");
  Batch& batch = *h.batch;
  const auto step = [&](const Slots& actions) {
    return batch.Step(kAllGames, AsBytes(actions), h.results, nullptr);
  };
  const auto good = Parse<v1::GameState>("cars {}");
  const auto bad = Parse<v1::GameState>("cars { heading: nan }");
  EXPECT_THAT(
      step({7, 7}),
      Refused("INVALID_ARGUMENT: actions: 3 games need 12 bytes of int32, but there are 8"));
  EXPECT_THAT(step({7, 7, 36}), Refused("game 2: action must be between 0 and 35, but is 36"));
  EXPECT_THAT(step({7, -1, 7}), Refused("game 1: action"));
  EXPECT_THAT(batch.Reset(Slots{0, 3}, {}, h.results),
              Refused("there is no game 3 in a batch of 3"));
  EXPECT_THAT(batch.Reset(Slots{1, 1}, {}, h.results), Refused("game 1 is listed twice"));
  EXPECT_THAT(batch.Reset(kAllGames, Seeds{1}, h.results), Refused("1 seeds for 3 games"));
  EXPECT_THAT(batch.GetState(Slots{-1}), Refused("no game -1"));
  EXPECT_THAT(batch.SetState(Slots{0, 2}, std::vector{&good, &bad}),
              Refused("game 2: cars[0]: heading"));
  EXPECT_THAT(batch.SetState(Slots{0, 2}, std::vector{&good}), Refused("1 states for 2 games"));
  EXPECT_THAT(batch.Fork(3, kAllGames, false), Refused("no game 3"));
  EXPECT_THAT(batch.Fork(0, Slots{1, 9}, true), Refused("no game 9"));
  EXPECT_THAT(batch.Configure(kAllGames, Parse<Config>("extra: true rivals: 9"), 1),
              Refused("rivals must be"));
  EXPECT_THAT(batch.Configure(kAllGames, Parse<Config>("frame_skip: 1"), 1),
              Refused("frame_skip is fixed at 4"));
  for (int i = 0; i < 15; ++i) {
    h.Step();
    untouched.Step();
    for (int slot = 0; slot < 3; ++slot) ASSERT_EQ(h.Bytes(slot), untouched.Bytes(slot));
  }
}

TEST_P(BatchTest, NanIsRefused) {
  Harness h(GetParam(), 2, "action: CONTINUOUS");
  const std::vector<float> actions = {0, 1, 0, 0, 0, 1, 0, NAN};
  EXPECT_THAT(h.batch->Step(kAllGames, AsBytes(actions), h.results, nullptr),
              Refused("game 1: the action holds a NaN"));
  EXPECT_EQ(h.State(0).frame(), 0);
}

TEST_P(BatchTest, BadBatchesAreRefused) {
  const auto& make = GetParam().make;
  EXPECT_THAT(make({}, 0, v1::NEXT_STEP), Refused("must be between 1 and 1048576, but is 0"));
  EXPECT_THAT(make({}, 2'000'000'000, v1::NEXT_STEP), Refused("must be between 1 and 1048576"));
  EXPECT_THAT(make(Parse<Config>("shake: -1"), 1, v1::NEXT_STEP), Refused("config: shake"));
  EXPECT_THAT(make(Parse<Config>("weather: 7"), 1, v1::NEXT_STEP), Refused("config: weather"));
  EXPECT_THAT(make({}, 1, static_cast<v1::Autoreset>(3)), Refused("autoreset mode 3"));
}

TEST_P(BatchTest, AQuarterOfAMillionGames) {
  constexpr int kGames = 262'144;
  Harness large(GetParam(), kGames);
  Harness one(GetParam(), 1);
  ASSERT_THAT(one.batch->Reset(kAllGames, Seeds{kGames - 1}, one.results), IsOk());
  large.Step();
  one.Step();
  EXPECT_EQ(Row(large.results, kGames - 1), Row(one.results, 0));
}

}  // namespace
}  // namespace xworld
