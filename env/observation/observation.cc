#include "env/observation/observation.h"

#include <string>
#include <vector>

namespace xworld::obs {

std::vector<Element> Elements(int version) {
  std::vector<Element> elements;
  const auto add = [&](const std::string& owner, const Feature& feature, int to_twin = 0) {
    elements.push_back({owner + std::string(feature.name), feature.unit, feature.low, feature.high,
                        static_cast<int>(elements.size()) + to_twin, feature.odd});
  };
  const auto add_lanes = [&](std::string_view row) {
    for (int lane = 0; lane < kThreatLanes; ++lane) {
      add(std::string(row) + std::to_string(lane), {"", 1, 0, kMaxThreat},
          kThreatLanes - 1 - 2 * lane);
    }
  };
  for (const Feature& feature : kOwn) add("", feature);
  for (int slab = 0; slab < kSlabs; ++slab) add("slab" + std::to_string(slab), {"", 1, 0, kGone});
  if (version == kWithoutBodies) return elements;
  if (version == 1) {
    for (const LaneRow& row : kLaneRows) add_lanes(row.name);
    return elements;
  }
  add_lanes(kThreat.name);
  for (const Feature& feature : kBody) {
    for (int m = 0; m < kMeteors; ++m) add("meteor" + std::to_string(m) + ".", feature);
    for (int r = 0; r < kRivals; ++r) add("rival" + std::to_string(r) + ".", feature);
  }
  return elements;
}

}  // namespace xworld::obs
