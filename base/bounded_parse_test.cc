#include "base/bounded_parse.h"

#include <string>

#include "base/status_testing.h"
#include "google/protobuf/type.pb.h"
#include "gtest/gtest.h"

namespace xworld {
namespace {

// Any message with parts will do: field 2 holds more messages, and field 6 is a number.
using Message = google::protobuf::Type;

TEST(BoundedParseTest, ReadsAMessageAndRefusesOneThatIsCutOff) {
  Message message;
  message.add_fields()->set_name("a part");
  const std::string bytes = message.SerializeAsString();
  Message parsed;
  EXPECT_THAT(ParseBounded(bytes, 1 << 10, parsed), IsOk());
  EXPECT_EQ(parsed.SerializeAsString(), bytes);
  EXPECT_THAT(ParseBounded(bytes.substr(0, bytes.size() - 1), 1 << 10, parsed), Refused("corrupt"));
}

TEST(BoundedParseTest, RefusesAFieldOfANewerReleaseAtAnyDepth) {
  Message message;
  EXPECT_THAT(ParseBounded("\xF8\x06\x01", 1 << 10, message),
              Refused("Type field number 111 is unknown"));
  EXPECT_THAT(ParseBounded("\x12\x03\xF8\x06\x01", 1 << 10, message),
              Refused("Field field number 111 is unknown"));
}

TEST(BoundedParseTest, RefusesAFieldOfAnotherType) {
  Message message;
  EXPECT_THAT(ParseBounded("\x32\x01\x04", 1 << 10, message), Refused("corrupt"));
}

TEST(BoundedParseTest, RefusesFewBytesThatStandForManyObjects) {
  Message message;
  for (int i = 0; i < 1000; ++i) message.add_fields();
  const std::string bytes = message.SerializeAsString();
  EXPECT_THAT(ParseBounded(bytes, 4 * bytes.size(), message), Refused("too many parts"));
}

}  // namespace
}  // namespace xworld
