#include "base/machine.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

namespace xworld {
namespace {

// The folders of this process's version 2 cgroup and of those above it.
std::vector<std::filesystem::path> Cgroups() {
  std::vector<std::filesystem::path> folders;
  std::ifstream memberships("/proc/self/cgroup");
  for (std::string line; std::getline(memberships, line);) {
    if (!line.starts_with("0::/")) continue;
    for (std::filesystem::path group = line.substr(3);; group = group.parent_path()) {
      folders.push_back("/sys/fs/cgroup" / group.relative_path());
      if (!group.has_relative_path()) break;
    }
  }
  return folders;
}

// The tightest CPU quota, in whole cores.
int CgroupCores() {
  int64_t cores = kMaxThreads;
  const auto limit = [&cores](std::istream& quota_file, std::istream& period_file) {
    int64_t quota = 0;
    int64_t period = 0;
    if (quota_file >> quota && period_file >> period && quota > 0 && period > 0) {
      cores = std::min(cores, (quota + period - 1) / period);
    }
  };
  std::ifstream v1_quota("/sys/fs/cgroup/cpu/cpu.cfs_quota_us");
  std::ifstream v1_period("/sys/fs/cgroup/cpu/cpu.cfs_period_us");
  limit(v1_quota, v1_period);
  for (const std::filesystem::path& group : Cgroups()) {
    std::ifstream v2(group / "cpu.max");
    limit(v2, v2);
  }
  return static_cast<int>(cores);
}

}  // namespace

int AvailableCores() {
  cpu_set_t allowed;
  const int cores = sched_getaffinity(0, sizeof(allowed), &allowed) == 0
                        ? CPU_COUNT(&allowed)
                        : static_cast<int>(std::thread::hardware_concurrency());
  return std::clamp(cores, 1, CgroupCores());
}

int64_t AvailableMemory() {
  int64_t bytes = int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE);
  const auto limit = [&bytes](const std::filesystem::path& file) {
    if (int64_t most = 0; std::ifstream(file) >> most && most > 0) bytes = std::min(bytes, most);
  };
  limit("/sys/fs/cgroup/memory/memory.limit_in_bytes");
  for (const std::filesystem::path& group : Cgroups()) limit(group / "memory.max");
  return bytes;
}

int64_t ResidentMemory() {
  int64_t mapped = 0;
  int64_t resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

}  // namespace xworld
