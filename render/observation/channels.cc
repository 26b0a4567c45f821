#include "render/observation/channels.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <vector>

#include "configs/config.h"
#include "render/observation/shapes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "render/observation/channels.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
#include "hwy/highway.h"

#ifndef XWORLD_RENDER_CHANNELS_ONCE
#define XWORLD_RENDER_CHANNELS_ONCE
namespace xworld::render {
namespace {

// One channel's byte for each material.
using Palette = std::array<uint8_t, kMaterialMask + 1>;

struct Palettes {
  Palette red, green, blue, grey, segment;
};

constexpr Palettes MakePalettes(bool rain) {
  Palettes palettes = {};
  for (int i = 0; i < kMaterialCount; ++i) {
    const auto [red, green, blue] = rain ? kLooks[i].wet : kLooks[i].dry;
    palettes.red[i] = red;
    palettes.green[i] = green;
    palettes.blue[i] = blue;
    palettes.grey[i] =
        kLooks[i].grey != 0 ? kLooks[i].grey : (299 * red + 587 * green + 114 * blue + 500) / 1000;
    palettes.segment[i] = static_cast<uint8_t>(kLooks[i].segment);
  }
  return palettes;
}

constexpr std::array<Palettes, 2> kPalettes = {MakePalettes(false), MakePalettes(true)};

constexpr int kMaxPlanes = 6;
constexpr int kPadding = 64;  // Bytes after a plane, for whole vectors.

// The key of the sea or the sky in a row.
int32_t Background(const Lens& lens, int row) {
  const float descent = -(lens.RayY(row) * lens.up.y + lens.forward.y);
  const float nearness = descent / std::max(lens.eye.y - kSeaLevel, 0.5f);
  return descent <= 0 ? kSky : (std::bit_cast<int32_t>(nearness) & ~kMaterialMask) | kSea;
}

// Three bars along the bottom, each a 64th of the height and at least a row.
void DrawGauges(const Backdrop& backdrop, uint8_t* materials, uint8_t* depths) {
  const int width = backdrop.lens.width;
  const int thickness = std::max(backdrop.lens.height / 64, 1);
  int row = backdrop.lens.height - 3 * thickness;
  if (depths != nullptr) std::memset(depths + row * width, 0, 3 * thickness * width);
  const auto bar = [&](float from, float to, Material material) {
    const auto column = [width](float share) {
      return static_cast<int>(Nearest(share * static_cast<float>(width)));
    };
    for (int i = 0; i < thickness; ++i, ++row) {
      std::memset(materials + row * width, kGaugeEmpty, width);
      std::fill(materials + row * width + column(from), materials + row * width + column(to),
                material);
    }
  };
  const float needle = (1 + backdrop.heading) / 2;
  bar(std::min(needle, 0.5f), std::max(needle, 0.5f), kGaugeHeading);
  bar(0, backdrop.speed, kGaugeSpeed);
  bar(0, backdrop.boost, kGaugeBoost);
}

}  // namespace
}  // namespace xworld::render
#endif  // XWORLD_RENDER_CHANNELS_ONCE

HWY_BEFORE_NAMESPACE();
namespace xworld::render::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Writes each pixel's material and, if `depths` is given, its depth.
void SplitKeys(const Lens& lens, const int32_t* keys, uint8_t* materials, uint8_t* depths) {
  const hn::CappedTag<int32_t, 16> ints;
  const hn::RebindToFloat<decltype(ints)> floats;
  const hn::Rebind<uint8_t, decltype(ints)> bytes;
  const auto material_bits = hn::Set(ints, kMaterialMask);
  const int width = lens.width;
  const int height = lens.height;
  std::array<int32_t, kMaxPictureSide> backgrounds;  // Their own loop runs in vectors.
  for (int row = 0; row < height; ++row) backgrounds[row] = Background(lens, row);
  for (int row = 0; row < height; ++row, keys += KeyStride(width)) {
    const auto background = hn::Set(ints, backgrounds[row]);
    for (int column = 0; column < width; column += hn::MaxLanes(ints)) {
      const auto key = hn::Max(hn::LoadU(ints, keys + column), background);
      hn::StoreU(hn::DemoteTo(bytes, key & material_bits), bytes, materials + row * width + column);
      if (depths == nullptr) continue;
      const auto nearness =
          hn::Max(hn::BitCast(floats, hn::AndNot(material_bits, key)), hn::Set(floats, 1e-4f));
      const auto depth = hn::NearestInt(hn::Set(floats, 1 / kDepthUnit) / nearness);
      hn::StoreU(hn::DemoteTo(bytes, depth), bytes, depths + row * width + column);
    }
  }
}

// Writes `count` pixels of one byte from each of `palettes`, where a null palette means the depth.
template <int kPlanes>
void Interleave(const Palette* const* palettes, const uint8_t* materials, const uint8_t* depths,
                int count, uint8_t* pixels) {
  const hn::CappedTag<uint8_t, 32> bytes;
  constexpr int kLanes = hn::MaxLanes(bytes);
  for (int at = 0; at < count; at += kLanes) {
    const auto material = hn::LoadU(bytes, materials + at);
    const auto upper = hn::TestBit(material, hn::Set(bytes, 16));
    const auto index = material & hn::Set(bytes, 15);
    hn::Vec<decltype(bytes)> planes[kPlanes];
    for (int i = 0; i < kPlanes; ++i) {
      planes[i] =
          palettes[i] == nullptr
              ? hn::LoadU(bytes, depths + at)
              : hn::IfThenElse(
                    upper,
                    hn::TableLookupBytes(hn::LoadDup128(bytes, palettes[i]->data() + 16), index),
                    hn::TableLookupBytes(hn::LoadDup128(bytes, palettes[i]->data()), index));
    }
    uint8_t last[kPlanes * kLanes];
    uint8_t* out = at + kLanes <= count ? pixels + at * kPlanes : last;
    if constexpr (kPlanes == 1) {
      hn::StoreU(planes[0], bytes, out);
    } else if constexpr (kPlanes == 3) {
      hn::StoreInterleaved3(planes[0], planes[1], planes[2], bytes, out);
    } else if constexpr (kPlanes == 4) {
      hn::StoreInterleaved4(planes[0], planes[1], planes[2], planes[3], bytes, out);
    } else {
      for (int i = 0; i < kPlanes; ++i) {
        uint8_t plane[kLanes];
        hn::StoreU(planes[i], bytes, plane);
        for (int lane = 0; lane < kLanes; ++lane) out[lane * kPlanes + i] = plane[lane];
      }
    }
    if (out == last) std::memcpy(pixels + at * kPlanes, last, (count - at) * kPlanes);
  }
}

void WriteAllChannels(const Camera& camera, const Backdrop& backdrop, const int32_t* keys,
                      uint8_t* pixels) {
  const Palettes& palettes = kPalettes[backdrop.rain ? 1 : 0];
  std::array<const Palette*, kMaxPlanes> planes;
  int plane_count = 0;
  bool has_depth = false;
  for (const int channel : camera.channels()) {
    has_depth |= channel == Camera::DEPTH;
    if (channel == Camera::RGB) {
      for (const Palette* palette : {&palettes.red, &palettes.green, &palettes.blue}) {
        planes[plane_count++] = palette;
      }
    } else {
      planes[plane_count++] = channel == Camera::GREY           ? &palettes.grey
                              : channel == Camera::SEGMENTATION ? &palettes.segment
                                                                : nullptr;
    }
  }
  const int count = camera.width() * camera.height();
  thread_local std::vector<uint8_t> scratch;
  scratch.resize(std::max<size_t>(scratch.size(), 2 * (count + kPadding)));
  uint8_t* materials = scratch.data();
  uint8_t* depths = has_depth ? materials + count + kPadding : nullptr;
  SplitKeys(backdrop.lens, keys, materials, depths);
  DrawGauges(backdrop, materials, depths);
  constexpr std::array kInterleavers = {Interleave<1>, Interleave<2>, Interleave<3>,
                                        Interleave<4>, Interleave<5>, Interleave<6>};
  kInterleavers[plane_count - 1](planes.data(), materials, depths, count, pixels);
  if (count > kMaxCameraSide * kMaxCameraSide) scratch = std::vector<uint8_t>();
}

}  // namespace
}  // namespace xworld::render::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace xworld::render {

HWY_EXPORT(WriteAllChannels);

Backdrop::Backdrop(const Scene& scene, const Lens& seen_through)
    : lens(seen_through),
      rain(scene.rain),
      speed(std::min(scene.speed / 5, 1.0f)),
      boost(scene.boost_charge) {
  // The sine of half the heading runs once from -1 to 1. It is stretched where driving happens.
  const Direction facing = scene.player().heading;
  const float half = facing.cos > 0 ? facing.sin / std::sqrt(2 + 2 * facing.cos)
                                    : std::copysign(std::sqrt((1 - facing.cos) / 2), facing.sin);
  heading = Limit(1.1f * half / (std::abs(half) + 0.1f), 1);
}

v1::PixelSpec DescribePixels(const Camera& camera) {
  v1::PixelSpec spec;
  for (const int channel : camera.channels()) {
    if (channel == Camera::RGB) {
      for (const char* name : {"red", "green", "blue"}) spec.add_channels(name);
    } else {
      spec.add_channels(channel == Camera::GREY    ? "grey"
                        : channel == Camera::DEPTH ? "depth"
                                                   : "segmentation");
    }
  }
  spec.set_depth_unit(kDepthUnit);
  for (const std::string_view name : kSegmentNames) spec.add_segments(name);
  return spec;
}

void WriteChannels(const Camera& camera, const Backdrop& backdrop, const int32_t* keys,
                   uint8_t* pixels) {
  HWY_DYNAMIC_DISPATCH(WriteAllChannels)(camera, backdrop, keys, pixels);
}

}  // namespace xworld::render
#endif  // HWY_ONCE
