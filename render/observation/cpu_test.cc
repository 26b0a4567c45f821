// The CPU renderer's bytes are part of observation version 0.

#include <string>
#include <vector>

#include "env/rules/hash.h"
#include "gtest/gtest.h"
#include "hwy/targets.h"
#include "render/observation/render_testing.h"

namespace xworld::render {
namespace {

constexpr uint64_t kGoldenPixels = 0x47B93402A76E3A68;

uint64_t HashPictures(int threads) {
  Hasher hasher;
  for (const char* camera :
       {"", "width: 84 height: 84 channels: GREY",
        "view: TOP width: 17 height: 33 channels: [DEPTH, RGB]",
        "view: DRIVER width: 101 height: 50 channels: [SEGMENTATION, RGB, GREY, DEPTH]"}) {
    CameraBatch batch(camera, 48, threads);
    batch.Play(130);
    for (int row = 0; row < 48; ++row) {
      for (const char byte : batch.Picture(row)) hasher.Add(static_cast<uint8_t>(byte));
    }
  }
  return hasher.hash();
}

TEST(CpuTest, OneHashOnEveryTargetAndThreadCount) {
  EXPECT_EQ(HashPictures(3), kGoldenPixels);
  int targets = 0;
  const int64_t supported = hwy::SupportedTargets() | HWY_EMU128;
  for (const int64_t target : {HWY_AVX3, HWY_AVX2, HWY_SSE4, HWY_SSE2, HWY_NEON, HWY_EMU128}) {
    if ((supported & target) == 0) continue;
    hwy::SetSupportedTargetsForTest(target);
    EXPECT_EQ(HashPictures(1), kGoldenPixels) << hwy::TargetName(target);
    ++targets;
  }
  hwy::SetSupportedTargetsForTest(0);
  EXPECT_GE(targets, std::ssize(SimdKernels()) - 1);
}

TEST(CpuTest, ChannelsComeInTheOrderAskedFor) {
  const auto picture = [](const std::string& channels) {
    CameraBatch batch("width: 19 height: 21 channels: " + channels);
    batch.Play(60);
    return batch.Picture(0);
  };
  const std::string all = picture("[DEPTH, RGB, SEGMENTATION, GREY]");
  const auto planes = [&](const std::vector<int>& chosen) {
    std::string bytes;
    for (size_t pixel = 0; pixel < all.size(); pixel += 6) {
      for (const int plane : chosen) bytes += all[pixel + plane];
    }
    return bytes;
  };
  EXPECT_EQ(picture("RGB"), planes({1, 2, 3}));
  EXPECT_EQ(picture("GREY"), planes({5}));
  EXPECT_EQ(picture("[SEGMENTATION, DEPTH]"), planes({4, 0}));
  EXPECT_EQ(picture("[RGB, DEPTH]"), planes({1, 2, 3, 0}));
  EXPECT_EQ(picture("[GREY, DEPTH, RGB]"), planes({5, 0, 1, 2, 3}));
}

// Under the sanitizers, this is what finds a write outside the picture.
TEST(CpuTest, BodiesAtAndInsideTheLensAndAtTheLimitsAreDrawn) {
  for (const std::string view : {"CHASE", "DRIVER", "TOP"}) {
    CameraBatch batch("width: 23 height: 16 channels: SEGMENTATION view: " + view);
    for (const std::string place :
         {"y: 25 z: -40", "y: 2", "y: 480 z: 80", "x: 1e6 y: -1e4 z: -9e5", "y: 25 z: -38",
          "x: 16 y: -19", "y: -2"}) {
      const std::string body = "{ position { " + place + " } }";
      for (const std::string& player : {std::string("{ heading: 3 }"), body}) {
        const std::string picture =
            batch.Stage("cars " + player + " cars " + body + " meteors " + body);
        EXPECT_LT(*std::ranges::max_element(picture),
                  batch.engine->spec().pixels().segments_size());
      }
    }
  }
}

}  // namespace
}  // namespace xworld::render
