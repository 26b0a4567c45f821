// Fixed sets of episodes, so that scores can be compared between papers. A released suite never
// changes; a new one gets a new name.

#ifndef XWORLD_EVAL_RUN_SUITE_H_
#define XWORLD_EVAL_RUN_SUITE_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace xworld {

struct Suite {
  std::string_view name;
  std::span<const std::string_view> presets;
  uint64_t seed;
  int episodes;  // Each preset has this many.
};

inline constexpr auto kStandardPresets =
    std::to_array<std::string_view>({"normal", "extra", "rain", "storm"});
inline constexpr auto kTransferPresets =
    std::to_array<std::string_view>({"ice", "heavy", "narrow", "gale", "lag", "turbo"});

inline constexpr std::array kSuites = {
    Suite{"standard-v0", kStandardPresets, 2001, 1024},
    Suite{"transfer-v0", kTransferPresets, 2001, 1024},
};
inline constexpr std::string_view kSuiteNames = "standard-v0 or transfer-v0";

// Returns null if there is none.
inline const Suite* FindSuite(std::string_view name) {
  const auto* found = std::ranges::find(kSuites, name, &Suite::name);
  return found == kSuites.end() ? nullptr : found;
}

}  // namespace xworld

#endif  // XWORLD_EVAL_RUN_SUITE_H_
