// The triangles of a picture for people, and the ways to add them.

#ifndef XWORLD_RENDER_PICTURE_MESH_H_
#define XWORLD_RENDER_PICTURE_MESH_H_

#include <array>
#include <cstdint>
#include <vector>

#include "render/lens.h"

namespace xworld::render {

struct Colour {
  Colour Faded(float k) const { return {red * k, green * k, blue * k, alpha * k}; }

  float red;
  float green;
  float blue;
  // On a solid, how much it shines by itself. On a sprite, how much it hides; at 0 it only adds
  // light.
  float alpha = 0;
};

// What `detail` and `variant` hold depends on the layer.
struct Vertex {
  Vec3 position;
  Vec3 detail;
  float variant;
  Colour colour;
};

using Layer = std::vector<Vertex>;

struct Mesh {
  Layer road;    // The slabs' tops. Detail: x and z within the slab, and its number. Variant: wear.
  Layer solids;  // Detail: the normal. Variant: gloss.
  Layer meteors;  // Detail: the normal. Variant: a seed for its crust.
  Layer sprites;  // Detail: a place in the unit disc. Variant: how sharp the disc's edge is.
  Layer display;  // Sprites that nothing hides.
};

inline constexpr float kSoft = 0;
inline constexpr float kSharp = 1;

// The corners go around.
void AddQuad(Layer& layer, const std::array<Vertex, 4>& corners);
void AddFacet(Layer& solids, const std::array<Vec3, 4>& corners, Colour colour, float gloss = 0);
// From `corner` along three edges.
void AddBox(Layer& solids, Vec3 corner, Vec3 x, Vec3 y, Vec3 z, Colour colour, float gloss = 0);

// An ellipse with the half axes `u` and `v`.
void AddDisc(Layer& sprites, Vec3 centre, Vec3 u, Vec3 v, Colour colour, float sharpness = kSoft);
// A disc that faces the lens.
void AddGlow(Layer& sprites, const Lens& lens, Vec3 centre, float radius, Colour colour);
// A line with round ends, which faces the lens.
void AddStreak(Layer& sprites, const Lens& lens, Vec3 from, Vec3 to, float radius, Colour colour,
               float sharpness = kSoft);

// Stands in for randomness in effects: a value in [-1, 1) for each pair of numbers.
float Scatter(int64_t thing, int64_t index);

}  // namespace xworld::render

#endif  // XWORLD_RENDER_PICTURE_MESH_H_
