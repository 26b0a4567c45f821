// Composes the picture for people. Everything in it is a function of the scene.

#ifndef XWORLD_RENDER_PICTURE_PICTURE_H_
#define XWORLD_RENDER_PICTURE_PICTURE_H_

#include <cstdint>

#include "render/picture/mesh.h"
#include "render/scene.h"

namespace xworld::render {

// The numbers are those of the config's camera.
enum class View : uint8_t { kChase, kDriver, kTop };

struct Framing {
  int width;
  int height;
  View view;
};

Lens PictureLens(const Framing& framing, const Scene& scene);

// The road, with its lamps, and the meteors.
void AddWorld(const Scene& scene, const Lens& lens, Mesh& mesh);

// In a race only the players have colours.
Colour PaintOf(const Scene& scene, const Scene::Car& car);

// The cars, with their lights, shadows and boost flame.
void AddCars(const Scene& scene, const Lens& lens, bool with_player, Mesh& mesh);

// Sparks, spray and rain.
void AddEffects(const Scene& scene, const Lens& lens, Mesh& mesh);

// The score, the boost, the speedometer and any controls, and in a race the place and the players'
// numbers.
void AddDisplay(const Scene& scene, const Lens& lens, Mesh& mesh);

// Adds a disc of shadow or light to the road, cut off at its edges and gaps.
void AddDecal(const Scene& scene, Vec3 centre, float half_width, float half_length, Colour colour,
              Mesh& mesh);

}  // namespace xworld::render

#endif  // XWORLD_RENDER_PICTURE_PICTURE_H_
