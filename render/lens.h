// Where a camera stands, and how it projects.

#ifndef XWORLD_RENDER_LENS_H_
#define XWORLD_RENDER_LENS_H_

#include "env/rules/arithmetic.h"
#include "render/vector.h"

namespace xworld::render {

// A pinhole that never rolls, so the horizon is a row. A point at (x, y, depth) in the lens's own
// axes lands at column width / 2 + focal_x * x / depth and row height / 2 - focal_y * y / depth.
struct Lens {
  void Aim(Direction yaw, Direction pitch_down) {
    right = {yaw.cos, 0, -yaw.sin};
    up = {yaw.sin * pitch_down.sin, pitch_down.cos, yaw.cos * pitch_down.sin};
    forward = {yaw.sin * pitch_down.cos, -pitch_down.sin, yaw.cos * pitch_down.cos};
  }

  Vec3 Rotate(Vec3 direction) const {
    return {Dot(direction, right), Dot(direction, up), Dot(direction, forward)};
  }
  Vec3 See(Vec3 point) const { return Rotate(point - eye); }

  // The ray through the middle of pixel (column, row) is (RayX(column), RayY(row), 1).
  float RayX(int column) const {
    return (static_cast<float>(2 * column + 1 - width) / 2) / focal_x;
  }
  float RayY(int row) const { return (static_cast<float>(height - 2 * row - 1) / 2) / focal_y; }

  int width;
  int height;
  float focal_x;  // In pixels.
  float focal_y;
  Vec3 eye;
  Vec3 right;
  Vec3 up;
  Vec3 forward;
};

}  // namespace xworld::render

#endif  // XWORLD_RENDER_LENS_H_
