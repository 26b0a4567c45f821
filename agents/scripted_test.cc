#include "agents/scripted.h"

#include "env/simd/rules_testing.h"

namespace xworld {
namespace {

class ScriptedTest : public RulesTest {
 protected:
  // Returns whether it ever jumped.
  bool Drive(int steps) {
    bool jumped = false;
    for (int step = 0; step < steps && !game.Ended(); ++step) {
      const Controls controls = DiscreteControls(ScriptedAction(Observation().data(), 4));
      jumped |= controls.jump;
      Play(4, controls);
    }
    return jumped;
  }
};
INSTANTIATE_TEST_SUITE_P(, ScriptedTest, testing::Values(ReferenceKernels()));

TEST_P(ScriptedTest, DodgesAMeteorAndARival) {
  Place(kPlayer, {}, {0, 0, 4});
  AddMeteor({0, 2, 150});
  AddRival({0, 0, 300});
  Drive(40);
  EXPECT_EQ(player.contacts, 0);
  EXPECT_GT(player.score, 600);
}

TEST_P(ScriptedTest, JumpsOnlyAGapThatMomentumDoesNotCross) {
  for (const int slabs : {2, 9}) {
    Start({});
    Place(kPlayer, {}, {0, 0, 4});
    MakeGap(6, 5 + slabs);
    EXPECT_EQ(Drive(50), slabs == 9);
    EXPECT_TRUE(cars.grounded[kPlayer]);
  }
}

TEST_P(ScriptedTest, Boosts) {
  Drive(1);
  EXPECT_GT(player.boost_cooldown, 0);
}

TEST_P(ScriptedTest, RecoversFromASpin) {
  for (const float heading : {-3.0f, -1.5f, 2.0f}) {
    Start({});
    Place(kPlayer, {10, 0, 0}, {0, 0, 2});
    cars.heading[kPlayer] = heading;
    Drive(200);
    EXPECT_FALSE(game.Ended());
    EXPECT_GT(Velocity().z, 3.5);
  }
}

}  // namespace
}  // namespace xworld
