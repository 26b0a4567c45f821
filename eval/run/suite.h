// Fixed sets of episodes, so that scores can be compared between papers. A released suite never
// changes; a new one gets a new name.

#ifndef XWORLD_EVAL_RUN_SUITE_H_
#define XWORLD_EVAL_RUN_SUITE_H_

#include <array>
#include <cstdint>
#include <string_view>

namespace xworld {

struct Suite {
  std::string_view name;
  std::array<std::string_view, 4> presets;
  uint64_t seed;
  int episodes;  // Of each preset.
};

inline constexpr Suite kStandardSuite = {
    "standard-v0", {"normal", "extra", "rain", "storm"}, 2001, 1024};

}  // namespace xworld

#endif  // XWORLD_EVAL_RUN_SUITE_H_
