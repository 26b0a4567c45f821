#include "configs/bounded_parse.h"

#include <string>

#include "configs/config.h"
#include "configs/status_testing.h"
#include "gtest/gtest.h"

namespace xworld {
namespace {

TEST(BoundedParseTest, ReadsAMessageAndRefusesOneThatIsCutOff) {
  const std::string bytes = DefaultConfig().SerializeAsString();
  Config config;
  EXPECT_THAT(ParseBounded(bytes, 1 << 10, config), IsOk());
  EXPECT_EQ(config.SerializeAsString(), bytes);
  EXPECT_THAT(ParseBounded(bytes.substr(0, bytes.size() - 1), 1 << 10, config), Refused("corrupt"));
}

TEST(BoundedParseTest, RefusesAFieldOfANewerReleaseAtAnyDepth) {
  Config config;
  EXPECT_THAT(ParseBounded("\xF8\x06\x01", 1 << 10, config),
              Refused("Config field number 111 is unknown"));
  EXPECT_THAT(ParseBounded("\x72\x03\xF8\x06\x01", 1 << 10, config),
              Refused("Camera field number 111 is unknown"));
}

TEST(BoundedParseTest, RefusesAFieldOfAnotherType) {
  Config config;
  EXPECT_THAT(ParseBounded("\x1A\x01\x04", 1 << 10, config), Refused("corrupt"));  // frame_skip
}

TEST(BoundedParseTest, RefusesFewBytesThatStandForManyObjects) {
  Config empty_camera;
  empty_camera.mutable_camera();
  std::string bytes;
  for (int i = 0; i < 1000; ++i) bytes += empty_camera.SerializeAsString();
  Config config;
  EXPECT_THAT(ParseBounded(bytes, 4 * bytes.size(), config), Refused("too many parts"));
}

}  // namespace
}  // namespace xworld
