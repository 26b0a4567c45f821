#include "agents/matrix.h"

#include <cmath>

#include "agents/exponential.h"
#include "env/rules/random.h"
#include "gtest/gtest.h"
#include "hwy/targets.h"

namespace xworld {
namespace {

std::vector<float> Random(int count, uint64_t seed) {
  std::vector<float> values(count);
  for (int i = 0; i < count; ++i) values[i] = Uniform(seed, Purpose::kDriver, i, -1, 1);
  return values;
}

void CheckProduct(ProductSize size) {
  const std::vector<float> left = Random(size.terms * size.rows, 1);
  const std::vector<float> right = Random(size.terms * size.columns, 2);
  std::vector<float> sums = Random(size.rows * size.columns, 3);
  std::vector<float> expected = sums;
  for (int at = 0; at < size.rows * size.columns; ++at) {
    for (int k = 0; k < size.terms; ++k) {
      expected[at] +=
          left[k * size.rows + at / size.columns] * right[k * size.columns + at % size.columns];
    }
  }
  AddProduct({left.data(), 1, size.rows}, {right.data(), size.columns}, {sums.data(), size.columns},
             size);
  ASSERT_EQ(sums, expected) << size.rows << " x " << size.columns;
}

TEST(MatrixTest, AProductOfAnySizeHasThePlainSumsBitsOnEveryTarget) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (const int rows : {1, 7, 8, 15}) {
      for (const int columns : {1, 3, 16, 37, 64, 127}) CheckProduct({rows, columns, 5});
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(MatrixTest, TanhIsAsExactAsItSays) {
  for (int i = -20'000; i <= 20'000; ++i) {
    const float x = static_cast<float>(i) / 1000;
    ASSERT_NEAR(Tanh(x), std::tanh(double{x}), 3e-7) << x;
  }
  EXPECT_EQ(Tanh(INFINITY), 1);
}

}  // namespace
}  // namespace xworld
