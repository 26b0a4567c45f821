#include "render/picture/mesh.h"

#include "env/rules/random.h"

namespace xworld::render {

void AddQuad(Layer& layer, const std::array<Vertex, 4>& corners) {
  for (const int corner : {0, 1, 2, 0, 2, 3}) layer.push_back(corners[corner]);
}

void AddFacet(Layer& solids, const std::array<Vec3, 4>& corners, Colour colour, float gloss) {
  const Vec3 normal = Normalised(Cross(corners[2] - corners[0], corners[3] - corners[1]));
  const auto at = [&](int corner) { return Vertex{corners[corner], normal, gloss, colour}; };
  AddQuad(solids, {at(0), at(1), at(2), at(3)});
}

void AddBox(Layer& solids, Vec3 corner, Vec3 x, Vec3 y, Vec3 z, Colour colour, float gloss) {
  for (const auto& [u, v, w] : {std::array{x, y, z}, {y, z, x}, {z, x, y}}) {
    for (const Vec3 p : {corner, corner + w}) {
      AddFacet(solids, {p, p + u, p + u + v, p + v}, colour, gloss);
    }
  }
}

void AddDisc(Layer& sprites, Vec3 centre, Vec3 u, Vec3 v, Colour colour, float sharpness) {
  const auto at = [&](float a, float b) {
    return Vertex{centre + u * a + v * b, {a, b, 0}, sharpness, colour};
  };
  AddQuad(sprites, {at(-1, -1), at(1, -1), at(1, 1), at(-1, 1)});
}

void AddGlow(Layer& sprites, const Lens& lens, Vec3 centre, float radius, Colour colour) {
  AddDisc(sprites, centre, lens.right * radius, lens.up * radius, colour);
}

void AddStreak(Layer& sprites, const Lens& lens, Vec3 from, Vec3 to, float radius, Colour colour,
               float sharpness) {
  const Vec3 sight = from - lens.eye;
  const Vec3 side = Normalised(Cross(to - from, sight)) * radius;
  const Vec3 cap = Normalised(Cross(sight, side)) * radius;
  const std::array<Vec3, 4> stations = {from - cap, from, to, to + cap};
  constexpr std::array<float, 4> kAlong = {-1, 0, 0, 1};
  const auto at = [&](int station, float across) {
    return Vertex{
        stations[station] + side * across, {across, kAlong[station], 0}, sharpness, colour};
  };
  for (int i = 0; i < 3; ++i) AddQuad(sprites, {at(i, -1), at(i, 1), at(i + 1, 1), at(i + 1, -1)});
}

float Scatter(int64_t thing, int64_t index) {
  return Uniform(thing, Purpose::kDriver, index, -1, 1);
}

}  // namespace xworld::render
