// Both observation renderers, against a projection worked out here, and against each other.

#include <array>
#include <cmath>
#include <numbers>
#include <set>
#include <string>
#include <thread>
#include <tuple>
#include <vector>

#include "absl/strings/str_format.h"
#include "gtest/gtest.h"
#include "render/observation/materials.h"
#include "render/observation/render_testing.h"

namespace xworld::render {
namespace {

constexpr double kDegree = std::numbers::pi / 180;

struct Point {
  double column;
  double row;
  double depth;
};

// The views as docs/pixels.md gives them, for a player at x = 4 who faces along the road.
Point Project(const std::string& view, double side, double x, double y, double z) {
  if (view == "TOP") {
    const double depth = 480 - y;
    return {side * (0.5 + x / 40 * 480 / depth), side * (0.5 - (z - 80) / 200 * 480 / depth),
            depth};
  }
  const bool chase = view == "CHASE";
  const double pitch = (chase ? 17 : 3) * kDegree;
  const double focal = side / 2 / std::tan((chase ? 20 : 25) * kDegree);
  x -= chase ? 2 : 4;
  y -= chase ? 25 : 2;
  z += chase ? 40 : 0;
  const double depth = z * std::cos(pitch) - y * std::sin(pitch);
  return {side / 2 + focal * x / depth,
          side / 2 - focal * (y * std::cos(pitch) + z * std::sin(pitch)) / depth, depth};
}

using GeometryTest = testing::TestWithParam<std::tuple<std::string, std::string>>;
INSTANTIATE_TEST_SUITE_P(, GeometryTest,
                         testing::Combine(testing::Values("CPU", "GL"),
                                          testing::Values("CHASE", "DRIVER", "TOP")));

TEST_P(GeometryTest, AMeteorAGapAndARivalLandWhereTheProjectionSays) {
  const auto& [renderer, view] = GetParam();
  constexpr int kSide = 256;
  CameraBatch batch(absl::StrFormat(
      "width: 256 height: 256 channels: [SEGMENTATION, DEPTH] renderer: %s view: %s", renderer,
      view));
  const std::string picture = batch.Stage(R"(
      cars { position { x: 4 } } cars { position { x: 9 z: 24 } } meteors { position { x: -6 y: 5 z: 30 } }
      slabs: [{ index: 2 broken_frames: 200 }, { index: 3 broken_frames: 200 }, { index: 4 broken_frames: 200 }])");
  const auto expect_at = [&](Point point, Segment segment, double nearer = 0) {
    const int at = 2 * (static_cast<int>(point.row) * kSide + static_cast<int>(point.column));
    EXPECT_EQ(picture[at], static_cast<char>(segment)) << point.column << ", " << point.row;
    if (segment != Segment::kSea) {
      EXPECT_NEAR(2 * static_cast<uint8_t>(picture[at + 1]), point.depth - nearer, 2);
    }
  };
  expect_at(Project(view, kSide, -6, 5, 30), Segment::kMeteor, 2);
  expect_at(Project(view, kSide, 9, 0.35, 22.6), Segment::kRival);
  expect_at(Project(view, kSide, 0, 0, 20), Segment::kRoad);
  expect_at(Project(view, kSide, 2, 0, 35), Segment::kSea);
  if (view != "DRIVER") {
    expect_at(Project(view, kSide, 4, 0.7, 0), Segment::kPlayer);
    expect_at(Project(view, kSide, 15.5, 0, 90), Segment::kRoad);
    expect_at(Project(view, kSide, 16.7, 0, 90), Segment::kSea);
  }
  if (view == "CHASE") expect_at(Project(view, kSide, 0, -1, 80), Segment::kRoad);  // The far face.

  // The meteor is as large as it should be.
  int meteor_pixels = 0;
  for (size_t at = 0; at < picture.size(); at += 2) {
    meteor_pixels += picture[at] == static_cast<char>(Segment::kMeteor);
  }
  const Point centre = Project(view, kSide, -6, 5, 30);
  const Point rim =
      view == "TOP" ? Project(view, kSide, -4, 5, 32) : Project(view, kSide, -4, 7, 30);
  const double area = std::numbers::pi * (rim.column - centre.column) * (centre.row - rim.row);
  EXPECT_NEAR(meteor_pixels / area, 1, 0.15);
}

TEST_P(GeometryTest, APictureDependsOnItsGameAloneInAnySlot) {
  const std::string camera = absl::StrFormat("width: 84 height: 84 renderer: %s view: %s",
                                             std::get<0>(GetParam()), std::get<1>(GetParam()));
  CameraBatch batch(camera, 150, 2);  // Several atlases.
  batch.Play(100);
  CameraBatch alone(camera);
  const std::vector<v1::GameState> states = *batch.engine->GetState(kAllGames);
  for (int slot = 0; slot < 150; ++slot) {
    std::string text;
    google::protobuf::TextFormat::PrintToString(states[slot], &text);
    ASSERT_TRUE(alone.Stage(text) == batch.Picture(slot)) << slot;
  }
}

using ViewTest = testing::TestWithParam<std::string>;
INSTANTIATE_TEST_SUITE_P(, ViewTest,
                         testing::Values("view: CHASE", "view: DRIVER width: 84 height: 50",
                                         "view: TOP"));

TEST_P(ViewTest, TheRenderersAgreeInMidPlay) {
  CameraBatch cpu(GetParam() + " channels: [SEGMENTATION, RGB, DEPTH]", 256);
  CameraBatch gl(GetParam() + " channels: [SEGMENTATION, RGB, DEPTH] renderer: GL", 256);
  EXPECT_THAT(gl.engine->spec().pixels().renderer(), testing::HasSubstr("llvmpipe"));
  cpu.Play(150);
  gl.Play(150);
  std::array<int, kSegmentNames.size()> both = {};
  std::array<int, kSegmentNames.size()> sum = {};
  const size_t bytes = 256 * cpu.results.RowBytes(Timestep::Id::pixels);
  size_t close = 0;
  for (size_t at = 0; at < bytes; at += 5) {
    const uint8_t* a = cpu.results.pixels() + at;
    const uint8_t* b = gl.results.pixels() + at;
    ++sum[a[0]];
    ++sum[b[0]];
    both[a[0]] += a[0] == b[0];
    close += std::equal(a + 1, a + 5, b + 1, [](int x, int y) { return std::abs(x - y) <= 8; });
  }
  EXPECT_GE(5.0 * close / bytes, 0.98);
  int classes = 0;
  for (size_t i = 0; i < both.size(); ++i) {
    if (sum[i] == 0) continue;
    EXPECT_GE(1.0 * both[i] / (sum[i] - both[i]), 0.9) << kSegmentNames[i];
    ++classes;
  }
  EXPECT_GE(classes, 8);  // From the top there is no sky, and the driver does not see the car.
}

TEST(VisibilityTest, WhateverDecidesTheGameShowsAt64By64EvenInGrey) {
  for (const std::string channels : {"RGB", "GREY"}) {
    CameraBatch batch("channels: " + channels);
    std::set<std::string> pictures;
    for (const char* state : {
             "cars {}",
             "cars {} config { weather: RAIN }",
             "cars { position { x: 1 } }",
             "cars { position { y: 2 } }",
             "cars { heading: 0.02 }",
             "cars { heading: -0.02 }",
             "cars { heading: 3 }",
             "cars { velocity { z: 0.1 } }",
             "cars { boost_cooldown: 100 }",
             "cars { boost_cooldown: 300 }",
             "cars {} slabs { index: 7 damage: 400 }",
             "cars {} slabs { index: 7 damage: 900 }",
             "cars {} slabs { index: 7 broken_frames: 0 }",
             "cars {} slabs { index: 7 broken_frames: 50 }",
             "cars {} slabs { index: 7 broken_frames: 65 }",
             "cars {} slabs { index: 7 broken_frames: 200 }",
             "cars {} meteors { position { y: 90 z: 150 } }",
             "cars {} meteors { position { y: 39 z: 50 } }",
         }) {
      EXPECT_TRUE(pictures.insert(batch.Stage(state)).second) << state;
    }
    // Far bodies never fall between the pixels.
    const std::string empty = batch.Stage("cars {}");
    for (int z = 10; z < 380; ++z) {
      ASSERT_TRUE(batch.Stage(absl::StrFormat("cars {} cars { position { x: %f z: %d } }",
                                              z % 29 - 14.5, z)) != empty)
          << z;
      ASSERT_TRUE(batch.Stage(absl::StrFormat("cars {} meteors { position { x: %f y: 2 z: %d } }",
                                              z % 29 - 14.5, z)) != empty)
          << z;
    }
  }
}

TEST(GlTest, BatchesThatDrawAtOnceDoNotAffectEachOther) {
  std::vector<std::jthread> threads;
  for (const char* camera : {"renderer: GL", "renderer: GL width: 512 height: 512",
                             "renderer: GL width: 16 height: 16 view: TOP"}) {
    auto batch = std::make_shared<CameraBatch>(camera, 9);
    batch->Play(50);
    threads.emplace_back([batch, expected = batch->Picture(8)] {
      for (int i = 0; i < 20; ++i) {
        ASSERT_THAT(batch->engine->Observe(kAllGames, batch->results), IsOk());
        ASSERT_TRUE(batch->Picture(8) == expected);
      }
    });
  }
}

}  // namespace
}  // namespace xworld::render
