// The flat colours and classes of pixel observations.

#ifndef XWORLD_RENDER_OBSERVATION_MATERIALS_H_
#define XWORLD_RENDER_OBSERVATION_MATERIALS_H_

#include <array>
#include <cstdint>
#include <string_view>

namespace xworld::render {

// The values of the segmentation channel.
enum class Segment : uint8_t {
  kSky,
  kSea,
  kRoad,
  kShakingSlab,
  kFallingSlab,
  kMeteor,
  kRival,
  kPlayer,
  kGauge
};
inline constexpr std::array<std::string_view, 9> kSegmentNames = {
    "sky", "sea", "road", "shaking_slab", "falling_slab", "meteor", "rival", "player", "gauge"};

enum Material : uint8_t {
  kSky,
  kSea,
  kRoad,
  kStrongRoad,
  kWornRoad,
  kBadlyWornRoad,
  kSlabSide,
  kShaking,
  kAboutToFall,
  kFallingTop,
  kFallingSide,
  kFaintShadow,
  kDeepShadow,
  kFaintShadowOnShaking,
  kDeepShadowOnShaking,
  kMeteor,
  kRivalTop,
  kRivalSide,
  kPlayerTop,
  kPlayerSide,
  kFlame,
  kGaugeEmpty,
  kGaugeHeading,
  kGaugeSpeed,
  kGaugeBoost,
  kMaterialCount,
};

struct Look {
  Segment segment;
  std::array<uint8_t, 3> dry;
  std::array<uint8_t, 3> wet = dry;
  // Where the colour's own brightness is too like that of its surroundings. Otherwise 0.
  uint8_t grey = 0;
};

inline constexpr std::array<Look, kMaterialCount> kLooks = {{
    {Segment::kSky, {150, 200, 250}, {95, 100, 120}},
    {Segment::kSea, {10, 55, 130}, {10, 35, 55}},
    {Segment::kRoad, {110, 110, 115}, {80, 95, 115}},
    {Segment::kRoad, {124, 124, 128}, {94, 109, 128}},
    {Segment::kRoad, {145, 130, 105}, {120, 118, 105}},
    {Segment::kRoad, {170, 140, 90}, {150, 130, 90}},
    {.segment = Segment::kRoad, .dry = {225, 60, 200}, .grey = 215},
    {.segment = Segment::kShakingSlab, .dry = {215, 180, 60}, .grey = 155},
    {.segment = Segment::kShakingSlab, .dry = {245, 220, 20}, .grey = 170},
    {Segment::kFallingSlab, {95, 45, 95}},
    {Segment::kFallingSlab, {65, 30, 70}},
    {Segment::kRoad, {65, 65, 70}, {50, 55, 70}},
    {Segment::kRoad, {10, 10, 12}},
    {Segment::kShakingSlab, {90, 75, 25}},
    {Segment::kShakingSlab, {20, 15, 5}},
    {.segment = Segment::kMeteor, .dry = {255, 30, 10}, .grey = 235},
    {.segment = Segment::kRival, .dry = {90, 255, 110}, .grey = 205},
    {.segment = Segment::kRival, .dry = {50, 235, 80}, .grey = 195},
    {Segment::kPlayer, {255, 255, 255}},
    {Segment::kPlayer, {190, 205, 235}},
    {Segment::kPlayer, {40, 240, 255}},
    {Segment::kGauge, {0, 0, 0}},
    {Segment::kGauge, {255, 255, 255}},
    {Segment::kGauge, {255, 200, 120}},
    {Segment::kGauge, {40, 240, 255}},
}};

}  // namespace xworld::render

#endif  // XWORLD_RENDER_OBSERVATION_MATERIALS_H_
