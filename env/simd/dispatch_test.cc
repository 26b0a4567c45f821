#include "env/simd/dispatch.h"

#include <cstdlib>

#include "env/simd/swap_games.h"
#include "gtest/gtest.h"

namespace xworld {
namespace {

TEST(DispatchTest, TheVariableLimitsTheOtherKernelsForGood) {
  setenv("XWORLD_SIMD", "SSE2", /*replace=*/1);
  LimitSimdTargets();
  EXPECT_EQ(PartLanes(), 4);
  EXPECT_EQ(ChosenKernels()->name, "SSE2");
  EXPECT_EQ(PartLanes(), 4);
  EXPECT_NE(FastestSimdTarget(), "SSE2");
}

}  // namespace
}  // namespace xworld
