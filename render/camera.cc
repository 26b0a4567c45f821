#include "render/camera.h"

#include <algorithm>
#include <numbers>

namespace xworld::render {

Lens ObservationLens(const Camera& camera, const Scene& scene) {
  constexpr float kDegree = std::numbers::pi_v<float> / 180;
  constexpr Direction kStraight = {.sin = 0, .cos = 1};
  const Scene::Car& car = scene.player();
  Lens lens = {.width = camera.width(), .height = camera.height()};
  const auto set_field_of_view = [&lens](float degrees) {
    const Direction half = SinCos(degrees / 2 * kDegree);
    lens.focal_x = lens.focal_y =
        static_cast<float>(std::min(lens.width, lens.height)) / 2 * half.cos / half.sin;
  };
  switch (camera.view()) {
    case Camera::DRIVER:
      lens.eye = car.position + Vec3{0, 2, 0};
      lens.Aim(car.heading, SinCos(3 * kDegree));
      set_field_of_view(50);
      break;
    case Camera::TOP: {
      // From so high it is nearly a map. Its length is squeezed, to show enough of the road ahead.
      constexpr float kHeight = 480;
      lens.eye = {0, kHeight, 80};
      lens.Aim(kStraight, {.sin = 1, .cos = 0});
      lens.focal_x = kHeight * static_cast<float>(lens.width) / 40;
      lens.focal_y = kHeight * static_cast<float>(lens.height) / 200;
      break;
    }
    default:
      // From lower down, a small picture would squeeze the road 100 to 200 ahead into a row or two.
      lens.eye = {car.position.x / 2, 25, -40};
      lens.Aim(kStraight, SinCos(17 * kDegree));
      set_field_of_view(40);
  }
  return lens;
}

}  // namespace xworld::render
