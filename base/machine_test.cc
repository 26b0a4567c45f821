#include "base/machine.h"

#include <fstream>
#include <map>
#include <string>

#include "gtest/gtest.h"

namespace xworld {
namespace {

std::filesystem::path Machine(const std::string& memberships,
                              std::map<std::string, std::string> files) {
  const std::filesystem::path root = testing::TempDir() + std::to_string(memberships.size());
  files["../../../proc/self/cgroup"] = memberships;
  for (const auto& [name, text] : files) {
    const std::filesystem::path path = (root / "sys/fs/cgroup" / name).lexically_normal();
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << text;
  }
  return root;
}

TEST(MachineTest, SlurmsNestedGroupsOfVersionOne) {
  const auto root = Machine(
      "7:cpuset:/other\n5:cpu,cpuacct:/slurm/job_7/step_0\n4:memory:/slurm/job_7/step_0\n0::/\n",
      {{"memory/memory.limit_in_bytes", "9223372036854771712"},
       {"memory/slurm/job_7/memory.limit_in_bytes", "4096"},
       {"memory/slurm/job_7/step_0/memory.limit_in_bytes", "8192"},
       {"memory/other/memory.limit_in_bytes", "1"},
       {"cpu,cpuacct/slurm/job_7/step_0/cpu.cfs_quota_us", "-1"},
       {"cpu,cpuacct/slurm/job_7/step_0/cpu.cfs_period_us", "100000"},
       {"cpu,cpuacct/slurm/job_7/cpu.cfs_quota_us", "250000"},
       {"cpu,cpuacct/slurm/job_7/cpu.cfs_period_us", "100000"}});
  EXPECT_EQ(CgroupCores(root), 3);
  EXPECT_EQ(CgroupMemory(root), 4096);
}

TEST(MachineTest, AContainerThatSeesOnlyItsOwnGroup) {
  const auto root = Machine("4:memory:/docker/abc\n3:cpuacct,cpu:/docker/abc\n",
                            {{"memory/memory.limit_in_bytes", "2048"},
                             {"cpu/cpu.cfs_quota_us", "200"},
                             {"cpu/cpu.cfs_period_us", "100"}});
  EXPECT_EQ(CgroupCores(root), 2);
  EXPECT_EQ(CgroupMemory(root), 2048);
}

TEST(MachineTest, NestedGroupsOfVersionTwo) {
  const auto root = Machine("0::/job/step\n", {{"job/memory.max", "1024"},
                                               {"job/step/memory.max", "max"},
                                               {"job/cpu.max", "max 100000"},
                                               {"job/step/cpu.max", "400000 100000"}});
  EXPECT_EQ(CgroupCores(root), 4);
  EXPECT_EQ(CgroupMemory(root), 1024);
}

}  // namespace
}  // namespace xworld
