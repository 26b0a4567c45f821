// How much of the machine this process may use.

#ifndef XWORLD_BASE_MACHINE_H_
#define XWORLD_BASE_MACHINE_H_

#include <cstdint>
#include <filesystem>

namespace xworld {

inline constexpr int kMaxThreads = 1024;

// Counts the cores that the process's affinity and its cgroup's quota allow.
int AvailableCores();

// Gives the bytes that the machine's size and the process's cgroup allow.
int64_t AvailableMemory();

// Gives the bytes that the process has in RAM now.
int64_t ResidentMemory();

// These give the tightest limits of the process's cgroups, in the file system at `root`.
int CgroupCores(const std::filesystem::path& root);
int64_t CgroupMemory(const std::filesystem::path& root);

}  // namespace xworld

#endif  // XWORLD_BASE_MACHINE_H_
