#include <set>
#include <string>
#include <vector>

#include "env/rules/events.h"
#include "gtest/gtest.h"
#include "render/observation/render_testing.h"
#include "render/picture/photographer.h"

namespace xworld::render {
namespace {

class PictureTest : public testing::Test {
 protected:
  std::vector<uint8_t> Paint(const Game& game, int width = 321, int height = 180) {
    const auto camera = Parse<Config::Camera>("width: " + std::to_string(width) +
                                              " height: " + std::to_string(height));
    const auto painter = *MakePictureRenderer(camera, batch.pool);
    EXPECT_EQ(painter->spec().fallback(), "");
    std::vector<uint8_t> pixels(size_t{3} * width * height);
    EXPECT_THAT(painter->Draw(std::vector<Shot>{{&game, pixels.data()}}), IsOk());
    return pixels;
  }

  Game Stage(const std::string& state) {
    batch.Stage("frame: 100 " + state);
    return batch.engine->game(0);
  }

  CameraBatch batch{"renderer: GL"};
};

TEST_F(PictureTest, EachThingAndEffectShows) {
  std::set<std::vector<uint8_t>> pictures;
  for (const char* state : {
           "cars {}",
           "cars {} score: 1234",
           "cars { velocity { z: 3 } }",
           "cars { boost_cooldown: 100 }",
           "cars { heading: 1 }",
           "cars {} config { weather: RAIN }",
           "cars {} cars { position { x: 4 z: 30 } }",
           "cars {} last_contact { frame: 95 }",
           "cars {} meteors { position { y: 100 z: 30 } }",
           "cars {} meteors { position { y: 4 z: 30 } }",
           "cars {} meteors { position { y: 4 z: 30 } velocity { y: 0.2 } }",
           "cars {} slabs { index: 1 damage: 900 }",
           "cars {} slabs { index: 1 broken_frames: 9 }",
           "cars {} slabs { index: 1 broken_frames: 70 }",
           "cars {} slabs { index: 1 broken_frames: 250 }",
       }) {
    EXPECT_TRUE(pictures.insert(Paint(Stage(state))).second) << state;
  }
  Game game = Stage("cars {}");
  EXPECT_TRUE(pictures.contains(Paint(game)));
  NoteSplash(game, {80, kSeaLevel, 100});
  EXPECT_FALSE(pictures.contains(Paint(game)));
}

TEST_F(PictureTest, FullHdHasTheSkyOnTopAndTheRedCarInTheMiddle) {
  const std::vector<uint8_t> pixels = Paint(Stage("cars {}"), 1920, 1080);
  const uint8_t* sky = &pixels[3 * (5 * 1920 + 1500)];
  EXPECT_GT(sky[2], sky[1]);
  int red = 0;
  for (int row = 540; row < 1080; ++row) {
    const uint8_t* pixel = &pixels[3 * (row * 1920 + 960)];
    red += pixel[0] > 2 * pixel[1] && pixel[0] > 100;
  }
  EXPECT_GT(red, 40);
}

TEST_F(PictureTest, PaintingAndObservingShareADeviceWithoutHarm) {
  const std::string before = batch.Stage("cars {}");
  const std::vector<uint8_t> picture = Paint(batch.engine->game(0));
  EXPECT_TRUE(batch.Stage("cars {}") == before);
  EXPECT_TRUE(Paint(batch.engine->game(0)) == picture);
}

}  // namespace
}  // namespace xworld::render
