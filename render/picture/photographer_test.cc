#include "render/picture/photographer.h"

#include <algorithm>
#include <vector>

#include "gtest/gtest.h"
#include "render/observation/render_testing.h"

namespace xworld::render {
namespace {

TEST(PhotographerTest, PicturesAreNeverBlankWithOrWithoutOpenGl) {
  CameraBatch batch("");
  const auto painter =
      *MakePictureRenderer(Parse<Config::Camera>("width: 640 height: 16"), batch.pool);
  std::vector<uint8_t> pixels(640 * 16 * 3);
  ASSERT_THAT(batch.engine->Draw(kAllGames, kPlayer, *painter, pixels.data(), pixels.size()),
              IsOk());
  EXPECT_GT(std::ranges::max(pixels) - std::ranges::min(pixels), 100);
  EXPECT_EQ(painter->spec().fallback().empty(), painter->spec().renderer() != "cpu");
}

}  // namespace
}  // namespace xworld::render
