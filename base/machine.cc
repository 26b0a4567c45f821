#include "base/machine.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace xworld {
namespace {

namespace fs = std::filesystem;

// The folders of the process's cgroups for `controller`, of either version, and of those above.
std::vector<fs::path> Cgroups(const fs::path& root, std::string_view controller) {
  std::vector<fs::path> folders;
  std::ifstream memberships(root / "proc/self/cgroup");
  for (std::string line; std::getline(memberships, line);) {
    const std::vector<std::string> parts = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (parts.size() != 3) continue;
    const std::string& controllers = parts[1];  // Version 2 names none.
    if (!controllers.empty() &&
        !absl::StrContains("," + controllers + ",", absl::StrCat(",", controller, ","))) {
      continue;
    }
    // In a container the mount's top is its own group, whatever the path says.
    const fs::path mounts = root / "sys/fs/cgroup";
    for (fs::path group = parts[2];; group = group.parent_path()) {
      folders.push_back(mounts / controllers / group.relative_path());
      if (!controllers.empty()) folders.push_back(mounts / controller / group.relative_path());
      if (!group.has_relative_path()) break;
    }
  }
  return folders;
}

}  // namespace

int CgroupCores(const fs::path& root) {
  int64_t cores = kMaxThreads;
  const auto limit = [&cores](std::istream& quota_file, std::istream& period_file) {
    int64_t quota = 0;
    int64_t period = 0;
    if (quota_file >> quota && period_file >> period && quota > 0 && period > 0) {
      cores = std::min(cores, (quota + period - 1) / period);
    }
  };
  for (const fs::path& group : Cgroups(root, "cpu")) {
    std::ifstream v1_quota(group / "cpu.cfs_quota_us");
    std::ifstream v1_period(group / "cpu.cfs_period_us");
    limit(v1_quota, v1_period);
    std::ifstream v2(group / "cpu.max");
    limit(v2, v2);
  }
  return static_cast<int>(cores);
}

int64_t CgroupMemory(const fs::path& root) {
  int64_t bytes = INT64_MAX;
  for (const fs::path& group : Cgroups(root, "memory")) {
    for (const char* file : {"memory.limit_in_bytes", "memory.max"}) {
      if (int64_t most = 0; std::ifstream(group / file) >> most && most > 0) {
        bytes = std::min(bytes, most);
      }
    }
  }
  return bytes;
}

int AvailableCores() {
  cpu_set_t allowed;
  const int cores = sched_getaffinity(0, sizeof(allowed), &allowed) == 0
                        ? CPU_COUNT(&allowed)
                        : static_cast<int>(std::thread::hardware_concurrency());
  return std::clamp(cores, 1, CgroupCores("/"));
}

int64_t AvailableMemory() {
  return std::min(int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE), CgroupMemory("/"));
}

int64_t ResidentMemory() {
  int64_t mapped = 0;
  int64_t resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

}  // namespace xworld
