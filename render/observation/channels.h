// Turns a picture's keys into the channels that were asked for.

#ifndef XWORLD_RENDER_OBSERVATION_CHANNELS_H_
#define XWORLD_RENDER_OBSERVATION_CHANNELS_H_

#include <cstdint>

#include "env/spec.pb.h"
#include "render/camera.h"

namespace xworld::render {

// The depth channel is the distance along the lens's axis in these, rounded, and at most 255.
inline constexpr float kDepthUnit = 2;  // fm

// Rows of keys are padded to whole vectors.
constexpr int KeyStride(int width) { return (width + 15) & ~15; }

// What a picture needs besides its keys.
struct Backdrop {
  Backdrop() = default;
  Backdrop(const Scene& scene, const Lens& seen_through);

  Lens lens;
  bool rain;
  // The gauges: -1..1, 0..1 and 0..1.
  float heading;
  float speed;
  float boost;
};

// Fills in all of the spec but the renderer's name.
v1::PixelSpec DescribePixels(const Camera& camera);

// Adds the sea, the sky and the gauges, and writes the camera's channels. It gives the same bytes
// on every SIMD target.
void WriteChannels(const Camera& camera, const Backdrop& backdrop, const int32_t* keys,
                   uint8_t* pixels);

}  // namespace xworld::render

#endif  // XWORLD_RENDER_OBSERVATION_CHANNELS_H_
