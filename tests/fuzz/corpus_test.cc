// Runs the fuzzers' committed inputs.

#include <filesystem>
#include <string>

#include "base/file.h"
#include "gtest/gtest.h"
#include "tests/fuzz/targets.h"

namespace xworld {
namespace {

TEST(CorpusTest, EachTargetAcceptsTheGoodInputsAndRefusesTheBad) {
  for (const FuzzTarget& target : FuzzTargets()) {
    int inputs = 0;
    for (const auto& file : std::filesystem::directory_iterator(
             std::filesystem::path("tests/fuzz/corpus") / target.name)) {
      const bool good = file.path().filename().string().starts_with("good");
      EXPECT_EQ(target.run(*ReadFile(file.path(), 1)), good) << file;
      ++inputs;
    }
    EXPECT_GE(inputs, 2) << target.name;
  }
}

}  // namespace
}  // namespace xworld
