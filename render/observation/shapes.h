// A scene as the flat shapes that a lens sees. Both observation renderers fill these.

#ifndef XWORLD_RENDER_OBSERVATION_SHAPES_H_
#define XWORLD_RENDER_OBSERVATION_SHAPES_H_

#include <cstdint>
#include <vector>

#include "render/camera.h"
#include "render/observation/materials.h"

namespace xworld::render {

// A filled picture has one key for each pixel: the float 1 / depth of what is there, with the
// material in its lowest bits. The greatest key is the nearest, whether read as floats or integers,
// so shapes can be filled in any order, with a maximum as the depth test. 0 means nothing.
inline constexpr int32_t kMaterialMask = 31;
static_assert(kMaterialCount <= kMaterialMask + 1);

// A shape is given in the lens's axes, where r is a pixel's ray.
struct Shape {
  enum Kind : uint8_t {
    // 1 / depth is w = r . c. The ray hits if r . a and r . b both lie between 0 and w.
    kParallelogram,
    // The ellipse that fits in that parallelogram.
    kEllipse,
    // Its centre is a. b.x is |a|^2 - radius^2, and is positive.
    kSphere,
  };

  Vec3 a;
  Vec3 b;
  Vec3 c;
  // The pixels that it may cover: from left to before right, and from top to before bottom.
  int16_t left;
  int16_t right;
  int16_t top;
  int16_t bottom;
  Kind kind;
  Material material;
};

// No scene has this many shapes.
inline constexpr int kMaxShapes = 5 * kWindowSlabs + 8 * kMaxCars + 2 * kMaxMeteors;

// Appends to `shapes`. The sea, the sky and the gauges are not among them.
void ListShapes(const Scene& scene, const Lens& lens, Camera::View view,
                std::vector<Shape>& shapes);

}  // namespace xworld::render

#endif  // XWORLD_RENDER_OBSERVATION_SHAPES_H_
