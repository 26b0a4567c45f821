#include "train/engine_tile.h"

#include "env/observation/observation.h"
#include "gtest/gtest.h"

namespace xworld {
namespace {

using learner::kTile;

struct Driver {
  explicit Driver(const Config& config) {
    v1::TrainingPlan plan;
    *plan.add_worlds()->mutable_config() = *Resolve(config);
    plan.mutable_learner()->set_num_envs(kTile);
    tile = *EngineTile::Create(plan, {}, 0, pool);
    tile->Observe(seen.data());
  }

  // It holds the throttle and the boost, and steers at random but for the first game.
  const learner::Feedback& Step() {
    learner::Decisions decisions = {};
    decisions.pedal.fill(1);
    decisions.boost.fill(1);
    for (int i = 1; i < kTile; ++i) decisions.steer[i] = static_cast<float>(Mix(++dice) % 3) - 1;
    tile->Step(decisions, feedback, seen.data());
    return feedback;
  }

  ThreadPool pool{1};
  std::unique_ptr<EngineTile> tile;
  std::vector<float> seen = std::vector<float>(size_t{kTile} * obs::kSize);
  learner::Feedback feedback = {};
  uint64_t dice = 0;
};

TEST(EngineTileTest, ATimeLimitShowsItsLastObservationAndTheNextStepDoesNotCount) {
  Config config;
  config.set_max_frames(8);
  Driver driver(config);
  driver.Step();
  EXPECT_EQ(driver.Step().goes_on[0], 1);
  EXPECT_EQ(driver.feedback.counts[0], 1);
  EXPECT_GT(driver.seen[obs::kVz], 0.05f);
  EXPECT_EQ(driver.Step().counts[0], 0);
  EXPECT_EQ(driver.seen[obs::kVz], 0);
  EXPECT_EQ(driver.Step().counts[0], 1);
}

TEST(EngineTileTest, EachFallCostsOnceAndBeforeTheSplash) {
  Config config = *Preset("varied");
  config.set_rivals(0);  // A contact could save a car that is lost.
  config.set_meteor_interval(0);
  config.mutable_reward()->set_progress(0);
  config.mutable_reward()->set_fall(-50);
  Driver driver(config);
  std::array<int, kTile> paid = {};
  int falls = 0;
  for (int step = 0; step < 600; ++step) {
    const learner::Feedback& feedback = driver.Step();
    for (int i = 0; i < kTile; ++i) {
      const bool over = driver.tile->engine().Over(i);
      if (feedback.counts[i] == 1 && feedback.reward[i] != 0) {
        ASSERT_EQ(feedback.reward[i], -1);
        ASSERT_EQ(feedback.goes_on[i], 0);
        ASSERT_FALSE(over);
        ++paid[i];
      }
      if (!over) continue;
      ASSERT_EQ(std::exchange(paid[i], 0), 1);
      ++falls;
    }
  }
  EXPECT_GT(falls, 300);
  EXPECT_EQ(driver.tile->tally.falls, falls);
}

}  // namespace
}  // namespace xworld
