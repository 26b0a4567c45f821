// What the fuzzers try: each kind of outside input, from its bytes to where it is used.

#ifndef XWORLD_TESTS_FUZZ_TARGETS_H_
#define XWORLD_TESTS_FUZZ_TARGETS_H_

#include <span>
#include <string_view>

namespace xworld {

struct FuzzTarget {
  std::string_view name;  // Also that of its folder in corpus/.
  // Returns whether the input was accepted. Whatever it is, nothing may crash.
  bool (*run)(std::string_view input);
};

std::span<const FuzzTarget> FuzzTargets();

}  // namespace xworld

#endif  // XWORLD_TESTS_FUZZ_TARGETS_H_
