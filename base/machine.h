// How much of the machine this process may use.

#ifndef XWORLD_BASE_MACHINE_H_
#define XWORLD_BASE_MACHINE_H_

#include <cstdint>
#include <filesystem>

namespace xworld {

inline constexpr int kMaxThreads = 1024;

// By its affinity and its cgroup's quota.
int AvailableCores();

// In bytes, by the machine's size and its cgroup's limit.
int64_t AvailableMemory();

// The bytes that it has in RAM now.
int64_t ResidentMemory();

// The tightest limits of the process's cgroups, in the file system at `root`.
int CgroupCores(const std::filesystem::path& root);
int64_t CgroupMemory(const std::filesystem::path& root);

}  // namespace xworld

#endif  // XWORLD_BASE_MACHINE_H_
