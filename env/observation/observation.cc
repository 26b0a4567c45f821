#include "env/observation/observation.h"

#include <string>
#include <vector>

namespace xworld::obs {

std::vector<Element> Elements() {
  std::vector<Element> elements;
  const auto add = [&](const std::string& owner, const Feature& feature) {
    elements.push_back(
        {owner + std::string(feature.name), feature.unit, feature.low, feature.high});
  };
  for (const Feature& feature : kOwn) add("", feature);
  for (int slab = 0; slab < kSlabs; ++slab) add("slab" + std::to_string(slab), {"", 1, 0, kGone});
  for (int lane = 0; lane < kThreatLanes; ++lane) {
    add("threat" + std::to_string(lane), {"", 1, 0, kMaxThreat});
  }
  for (const Feature& feature : kBody) {
    for (int m = 0; m < kMeteors; ++m) add("meteor" + std::to_string(m) + ".", feature);
    for (int r = 0; r < kRivals; ++r) add("rival" + std::to_string(r) + ".", feature);
  }
  return elements;
}

}  // namespace xworld::obs
