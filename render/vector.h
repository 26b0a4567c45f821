// Arithmetic on points and directions.

#ifndef XWORLD_RENDER_VECTOR_H_
#define XWORLD_RENDER_VECTOR_H_

#include <cmath>

#include "env/rules/game.h"

namespace xworld {

constexpr Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
constexpr Vec3 operator*(Vec3 v, float k) { return {v.x * k, v.y * k, v.z * k}; }
constexpr float Dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

constexpr Vec3 Cross(Vec3 a, Vec3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

inline Vec3 Normalised(Vec3 v) { return v * (1 / std::sqrt(Dot(v, v) + 1e-12f)); }

}  // namespace xworld

#endif  // XWORLD_RENDER_VECTOR_H_
