// Huge pages, for large arrays that are swept on every step or written once.

#ifndef XWORLD_BASE_HUGE_PAGES_H_
#define XWORLD_BASE_HUGE_PAGES_H_

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <new>

namespace xworld {

// Call this before the memory's first write, which on small pages is as slow as playing a game.
inline void AdviseHugePages(void* memory, size_t size) {
  constexpr size_t kHugePage = 2 << 20;
  const size_t skipped = -reinterpret_cast<uintptr_t>(memory) % kHugePage;
  if (size < skipped + kHugePage) return;
  madvise(static_cast<char*>(memory) + skipped, size - skipped, MADV_HUGEPAGE);
}

// Asks for huge pages, which spare the sweep most of its address translations. The memory goes
// straight back to the system when freed.
template <typename T>
struct HugePageAllocator {
  using value_type = T;

  T* allocate(size_t count) {
    void* memory = mmap(nullptr, count * sizeof(T), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    madvise(memory, count * sizeof(T), MADV_HUGEPAGE);
    return static_cast<T*>(memory);
  }

  void deallocate(T* memory, size_t count) { munmap(memory, count * sizeof(T)); }

  bool operator==(const HugePageAllocator&) const = default;
};

}  // namespace xworld

#endif  // XWORLD_BASE_HUGE_PAGES_H_
