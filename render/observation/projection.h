// Turns solids into the flat shapes that a lens sees, a vector of them at a time.

#ifndef XWORLD_RENDER_OBSERVATION_PROJECTION_H_
#define XWORLD_RENDER_OBSERVATION_PROJECTION_H_

#include <array>
#include <vector>

#include "render/observation/shapes.h"

namespace xworld::render {

// Holds up to kMost records of floats, with a row for each of their fields.
template <int kFields, int kMost>
struct Table {
  void Add(const std::array<float, kFields>& record) {
    for (int field = 0; field < kFields; ++field) rows[field][count] = record[field];
    ++count;
  }

  float rows[kFields][kMost];
  int count = 0;
};

struct Solids {
  // A face shows from the side where `across` turns anticlockwise to `along`.
  void Face(Vec3 corner, Vec3 across, Vec3 along, Material material,
            Shape::Kind kind = Shape::kParallelogram) {
    faces.Add({corner.x, corner.y, corner.z, across.x, across.y, across.z, along.x, along.y,
               along.z, static_cast<float>(material), static_cast<float>(kind)});
  }

  // Its top may be kOpen.
  void Box(Vec3 corner, Vec3 across, float height, Vec3 along, Material top, Material side) {
    boxes.Add({corner.x, corner.y, corner.z, across.x, across.y, across.z, along.x, along.y,
               along.z, height, static_cast<float>(top), static_cast<float>(side)});
  }

  void Sphere(Vec3 centre, float radius, Material material) {
    spheres.Add({centre.x, centre.y, centre.z, radius, static_cast<float>(material)});
  }

  static constexpr Material kOpen = kMaterialCount;

  Table<11, kWindowSlabs + kMaxMeteors + kMaxCars + 1> faces;
  Table<12, kWindowSlabs + kMaxCars> boxes;
  Table<5, kMaxMeteors> spheres;
};

// Appends to `shapes`. They have the same bits on every SIMD target.
void Project(const Solids& solids, const Lens& lens, std::vector<Shape>& shapes);

}  // namespace xworld::render

#endif  // XWORLD_RENDER_OBSERVATION_PROJECTION_H_
