#include "eval/run/run_folder.h"

#include <filesystem>

#include "base/file.h"
#include "base/status_testing.h"
#include "eval/run/training_folder.h"
#include "gtest/gtest.h"

namespace xworld {
namespace {

TEST(RunFolderTest, ATrainingWithoutASuiteIsToldToBeEvaluated) {
  const auto folder = std::filesystem::path(testing::TempDir()) / "training";
  ASSERT_THAT(MakeFolders(folder), IsOk());
  ASSERT_THAT(WriteFile(folder / kTrainingPlansFile, "{}", {.replace = true}), IsOk());
  EXPECT_THAT(ReadReport(Disk(), folder), Refused("holds a training, but no evaluation"));
  EXPECT_THAT(ReadReport(Disk(), folder / "absent"), Refused("No such file"));
}

}  // namespace
}  // namespace xworld
